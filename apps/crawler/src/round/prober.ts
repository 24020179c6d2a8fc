import { setMaxListeners } from "node:events";
import { messageOf, pause, SECOND } from "@mcp-trust/core";
import { longestProbeMs, type Observed, observe } from "@mcp-trust/engine";
import { type Claim, claimHost, endClaim, type RoundResult, recordRound } from "@mcp-trust/store";
import { settleListingFindings } from "@mcp-trust/store/audit";
import type { Crawler, Job } from "../context.ts";
import { LONGEST_CHECK_MS, Uplink } from "../status/uplink.ts";
import { conclude } from "./conclude.ts";
import { documentCache, optOutTests, sharedReads } from "./lookups.ts";

const TIME_TO_RECORD_MS = 3 * SECOND;
const TIME_TO_FINISH_MS = 3 * SECOND;
const AFTER_REFUSED_CLAIM_MS = 100;

/** A 429 that names no time pauses the host for this many spacings: a minute, by default. */
const UNSTATED_PAUSE_SPACINGS = 12;

/** The one handler behind both runners: claim, probe, judge, record. */
export class Prober {
  readonly uplink: Uplink;
  /** Rounds lost to a fault of ours other than the network. */
  lostRounds = 0;
  /** Probes in a row that our own outage spoiled. */
  spoiledInARow = 0;
  readonly #crawler: Crawler;
  readonly #leaseMs: number;
  readonly #abandon = new AbortController();
  readonly #inFlight = new Set<Promise<void>>();

  constructor(crawler: Crawler) {
    const { timeoutMs } = crawler.settings;
    this.#crawler = crawler;
    this.uplink = new Uplink(crawler);
    // The control check runs beside the side documents, so only the longer of the two counts.
    this.#leaseMs = longestProbeMs(timeoutMs) + Math.max(0, LONGEST_CHECK_MS - timeoutMs) + TIME_TO_RECORD_MS;
    setMaxListeners(0, this.#abandon.signal, crawler.signal);
  }

  /** It never rejects. */
  readonly handle = async (job: Job): Promise<void> => {
    const work = this.#claimAndProbe(job).catch(async (error: unknown) => {
      this.#crawler.log.error({ host: job.host }, `a probe could not be claimed: ${messageOf(error)}`);
      await pause(SECOND, this.#crawler.signal);
    });
    this.#inFlight.add(work);
    await work;
    this.#inFlight.delete(work);
  };

  /** Gives the probes in flight a moment to finish, then abandons them. Their attempts stand. */
  async finish(): Promise<void> {
    const timer = setTimeout(() => this.#abandon.abort("stopping"), TIME_TO_FINISH_MS);
    await Promise.all(this.#inFlight);
    clearTimeout(timer);
    // Listing findings wait for a host's probe to end, and now none is in flight.
    await settleListingFindings(this.#crawler.db, this.#crawler.signal);
  }

  async #claimAndProbe({ host, asOf, intervalMs }: Job): Promise<void> {
    const { db, log, settings, signal, upkeep } = this.#crawler;
    if (signal.aborted) return;
    // A job may ask for a longer interval than ours, never a shorter one.
    const pace = { ...settings, asOf, intervalMs: Math.max(intervalMs, settings.intervalMs) };
    const claim = await claimHost(db, host, pace, this.#leaseMs);
    if (!claim) return pause(AFTER_REFUSED_CLAIM_MS, signal);
    let result: RoundResult | null = null;
    try {
      result = await this.#probe(claim);
    } catch (error) {
      this.lostRounds++;
      log.error({ endpointId: claim.endpointId }, `a round was lost: ${messageOf(error)}`);
      await db.write((tx) => endClaim(tx, claim));
    }
    const isQuiet = result?.texts.size === 0 && result.events.length === 0;
    await (isQuiet ? upkeep.wroteLittle() : upkeep.wrote(1));
  }

  async #probe(claim: Claim): Promise<RoundResult | null> {
    const { db, log, settings } = this.#crawler;
    const startedAt = performance.now();
    const seen = await this.#observe(claim);
    if (this.#abandon.signal.aborted) return db.write((tx) => endClaim(tx, claim)).then(() => null);
    const pauseMs = seen.wait && (seen.wait.ms ?? UNSTATED_PAUSE_SPACINGS * settings.hostSpacingMs);

    for (;;) {
      try {
        const result = await recordRound(db, claim, async (present) => ({
          ...(await conclude(db, present, seen)),
          pauseMs,
          startedAt,
        }));
        const { state, grading } = result?.record.verdict ?? {};
        const about = { endpointId: claim.endpointId, state, score: grading?.score };
        log.debug(about, result ? "probed" : "dropped a result whose claim no longer stood");
        return result;
      } catch (error) {
        // Postgres may be restarting. Trying again is safe: only one commit can end the claim.
        const hasTime = performance.now() + SECOND < startedAt + this.#leaseMs;
        if (db.isOwner || !hasTime || this.#abandon.signal.aborted) throw error;
        await pause(SECOND, this.#abandon.signal);
      }
    }
  }

  async #observe(claim: Claim): Promise<Observed> {
    const { url, record, listedTransport, card } = claim;
    const { db, egress, settings } = this.#crawler;
    const target = {
      url,
      dialect: record?.dialect,
      listedAsSse: listedTransport === "sse",
      oauth: record?.latest.rest.oauth ?? record?.graded?.rest.oauth,
      audit: record?.audit,
      toolsDigest: record?.verdict.tools?.digest,
      metadataDigest: record?.verdict.metadata?.digest ?? null,
      payment: record?.verdict.milestones.payment,
      card: card && { origin: card.origin, knownCardUrl: card.knownUrl },
      serverCard: { known: record?.serverCard ?? null },
    };
    const seen = await observe(target, {
      egress: { ...egress, ...optOutTests(db, claim) },
      timeoutMs: settings.timeoutMs,
      signal: this.#abandon.signal,
      documents: documentCache(db, claim),
      sharedReads: sharedReads(db, claim),
      findOurOutage: this.uplink.check,
    });
    const { obstacle } = seen.observation;
    const wasSpoiled = obstacle?.type === "fault" && obstacle.kind === "ours" && this.uplink.outage !== null;
    this.spoiledInARow = wasSpoiled ? this.spoiledInARow + 1 : 0;
    if (obstacle?.type !== "fault") this.uplink.noteHealth();
    return seen;
  }
}
