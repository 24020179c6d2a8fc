import { hostname } from "node:os";
import { deadline, isLoopback, messageOf, pause, SECOND } from "@mcp-trust/core";
import { resolveBySystem, resolveInDns, Visit } from "@mcp-trust/egress";
import { endOutages, reportOutage } from "@mcp-trust/store";
import type { Crawler } from "../context.ts";

const CHECK_TIMEOUT_MS = 4 * SECOND;
const RECHECK_MS = 2 * SECOND;
const GAP_MS = SECOND;
const NETWORK_SIGN_IN = 511;

/** The longest that a failure waits for its check: one under way, the gap, then its own. */
export const LONGEST_CHECK_MS = 2 * CHECK_TIMEOUT_MS + GAP_MS;

/** Knows whether this worker can reach anyone at all, by asking the control URL. */
export class Uplink {
  /** Why the last check failed; null when it passed. */
  outage: string | null = null;
  readonly #crawler: Crawler;
  readonly #worker = `${hostname()}:${process.pid}`;
  #running: Promise<unknown> = Promise.resolve();
  #upcoming: Promise<string | null> | null = null;
  #lastStart = Number.NEGATIVE_INFINITY;
  #hasReportedHealth = false;

  constructor(crawler: Crawler) {
    this.#crawler = crawler;
  }

  /** A check that starts after this call, shared by all who wait for it. It names the outage, if any. */
  readonly check = (): Promise<string | null> => {
    const { controlUrl } = this.#crawler.settings;
    if (controlUrl === null) return Promise.resolve(null);
    this.#upcoming ??= this.#running.then(async () => {
      if (!isLoopback(controlUrl)) await pause(this.#lastStart + GAP_MS - performance.now());
      this.#upcoming = null;
      this.#lastStart = performance.now();
      return this.#settle(await this.#ask(new URL(controlUrl)));
    });
    this.#running = this.#upcoming;
    return this.#upcoming;
  };

  /** Any answer will do, even an error, unless it is a captive portal's. */
  async #ask(url: URL): Promise<string | null> {
    const { egress } = this.#crawler;
    // It must use the resolver that probes use, or it would miss that one failing.
    const resolve = egress.resolve ?? (egress.onlyNet.length > 0 ? resolveBySystem : resolveInDns);
    const visit = new Visit({ ...egress, trustedOrigin: url.origin, resolve });
    const { signal, clear } = deadline(CHECK_TIMEOUT_MS);
    try {
      const response = await visit.request(url, { method: "GET", signal });
      await response.close();
      return response.status === NETWORK_SIGN_IN ? "the network asks us to sign in" : null;
    } catch (error) {
      // A valid certificate shows that we reached it, however slow it then was and wherever it sent us.
      // Over plain http a portal could have answered, so only a connection with no answer yet counts.
      const wasReached = visit.tls ? visit.tls.problem === null : visit.hasConnected && signal.aborted;
      return wasReached ? null : messageOf(error);
    } finally {
      clear();
      visit.close();
    }
  }

  #settle(outage: string | null): string | null {
    const { db, log } = this.#crawler;
    const isNews = (outage === null) !== (this.outage === null);
    if (isNews && outage) log.error(`our own network is down: the control URL cannot be reached (${outage})`);
    if (isNews && !outage) log.info("our network is back");
    this.outage = outage;
    if (outage) {
      this.#hasReportedHealth = false;
      reportOutage(db, this.#worker, outage).catch((error: unknown) => log.warn(messageOf(error)));
    } else this.noteHealth();
    return outage;
  }

  /** Clears what this worker, or one that has gone, last said about an outage. */
  noteHealth(): void {
    if (this.#hasReportedHealth || this.outage !== null) return;
    this.#hasReportedHealth = true;
    endOutages(this.#crawler.db, this.#worker).catch(() => {
      this.#hasReportedHealth = false;
    });
  }

  async untilBack(): Promise<void> {
    const { signal } = this.#crawler;
    while (this.outage !== null && !signal.aborted) {
      await pause(RECHECK_MS, signal);
      if (!signal.aborted) await this.check();
    }
  }
}
