import {
  DEFAULT_LIMITS,
  type DiscoveryReport,
  DRAFT_PATHS,
  discover,
  judgeDiscovery,
  planFor,
  Reader,
} from "@mcp-trust/card";
import { deadline, hostOf, MINUTE, masked, type Observation, SECOND, type TypedUrl } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import { EgressError, type EgressOptions, Visit } from "@mcp-trust/egress";
import { AUDIT_REQUESTS, observe } from "@mcp-trust/engine";
import { followPin, type Judgement, judgeProbe, noChange, type PinNews, type Probed } from "@mcp-trust/judge";
import { INLINE_LENGTH, offThread } from "@mcp-trust/judge/off-thread";
import { withoutTexts } from "@mcp-trust/judge/record";
import { CLOSE_TIMEOUT_MS, cardClient } from "@mcp-trust/probe";
import { toolSummaries } from "../answer/details.ts";
import type { EndpointView } from "../answer/endpoint-view.ts";
import { type PinnedServer, standingAgainst } from "../answer/policy.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Limits } from "../ledger/limits.ts";
import type { UrlTarget } from "../question/target.ts";
import { SHARED_MS } from "./shared.ts";

/** What a live look-up works with. */
export interface LookupContext {
  ledger: Ledger;
  limits: Limits;
  egress: EgressOptions;
  spacingMs: number;
  caller: string;
  /** When the answer must be on its way. */
  dueAt: number;
  /** Set when the team has pinned the server that is asked about. */
  teamPin?: PinnedServer;
}

const TIME_TO_JUDGE_MS = 500;
const LEAST_TIME_TO_PROBE_MS = 1500;
const UNSTATED_PAUSE_MS = MINUTE;

function guarded({ egress, ledger, teamPin }: LookupContext): EgressOptions {
  const unsure = (): never => {
    throw new EgressError("ours", "our opt-out list could not be read");
  };
  return {
    ...egress,
    // The team typed that URL, so it may be private or listed.
    ...(teamPin && { trustedOrigin: new URL(teamPin.url).origin }),
    isOptedOut: (host) => ledger.isOptedOut(host).catch(unsure),
    // A redirect must not lead a caller to a listed endpoint either.
    isUrlOptedOut: async (url) => url.href !== teamPin?.url && ledger.isOffLimits(url).catch(unsure),
  };
}

/** Runs `work` in the host's turn. It gives its result, and how long the host asked us to wait. */
async function inTurn<Result>(
  { limits, caller, spacingMs, dueAt }: LookupContext,
  url: string,
  work: (leftMs: number, signal: AbortSignal) => Promise<[Result, { ms: number | null } | null]>,
): Promise<Result> {
  const stopAt = dueAt - CLOSE_TIMEOUT_MS - TIME_TO_JUDGE_MS;
  const turn = await limits.takeTurn(
    caller,
    hostOf(new URL(url)),
    spacingMs,
    stopAt - LEAST_TIME_TO_PROBE_MS,
  );
  const leftMs = Math.max(1, stopAt - Date.now());
  const { signal, clear } = deadline(leftMs);
  let pauseMs = 0;
  try {
    const [result, wait] = await work(leftMs, signal);
    if (wait) pauseMs = wait.ms ?? UNSTATED_PAUSE_MS;
    return result;
  } finally {
    clear();
    await turn.end(pauseMs);
  }
}

/** Our time is shorter than a probe is owed, so running out of it says nothing about the server. */
function excusingOurHaste(observation: Observation): Observation {
  const { obstacle } = observation;
  if (obstacle?.type !== "fault" || obstacle.kind !== "timeout") return observation;
  return { ...observation, obstacle: { ...obstacle, kind: "cap", detail: "our time ran out" } };
}

/** Megabytes of hostile text take seconds to judge. Null when there was no time for that. */
async function judgeInTime(probed: Probed, dueAt: number): Promise<Judgement | null> {
  if (JSON.stringify(probed).length <= INLINE_LENGTH) return judgeProbe(probed);
  const { signal, clear } = deadline(dueAt - Date.now() - SECOND / 10);
  try {
    return await offThread("judgeProbe", probed, signal);
  } catch (error) {
    if (signal.aborted) return null;
    throw error;
  } finally {
    clear();
  }
}

async function pinned(ledger: Ledger, url: string, blind: Judgement["blind"], at: string): Promise<PinNews> {
  const step =
    blind && (await ledger.repin(sha256(url), (known) => followPin(known, blind.tools, at, blind.metadata)));
  if (!blind || !step) return noChange("not_recorded");
  const named = (hashes: string[]): string[] => hashes.flatMap((hash) => blind.names[hash] ?? []);
  return { ...step.news, added: named(step.news.added), changed: named(step.news.changed) };
}

/** The design's probe of one URL, through the whole guard. */
export async function liveView(
  context: LookupContext,
  target: TypedUrl,
  orDomain = false,
): Promise<EndpointView> {
  const { url, shown } = target;
  const serverCard = { known: null, draftPaths: DRAFT_PATHS.slice(0, 1), evenIfDown: true, orDomain };
  const { observation, judgement } = await inTurn(context, url, async (timeoutMs, signal) => {
    const seen = await observe({ url, serverCard }, { egress: guarded(context), timeoutMs, signal });
    const probed = masked(
      { observation: excusingOurHaste(seen.observation), serverCard: seen.serverCard },
      target,
    );
    // Judging holds the slot too, which bounds the threads.
    return [{ ...probed, judgement: await judgeInTime({ url, ...probed }, context.dueAt) }, seen.wait];
  });
  const { blind = null, ...judged } = judgement ?? {};
  return {
    source: "live",
    url: shown,
    state: "unknown",
    verdict: null,
    card: { status: null, report: null },
    ...judged,
    observation: judgement && withoutTexts(observation),
    tools: observation.list ? toolSummaries(observation.list.tools) : undefined,
    nextProbeAt: new Date(
      Date.parse(observation.at) + Math.max(context.spacingMs, context.teamPin ? 0 : SHARED_MS),
    ),
    pin: await pinned(context.ledger, url, blind, observation.at),
    standing: context.teamPin && standingAgainst(context.teamPin, observation),
  };
}

/** The rules of `mcp-trust card`, for a URL that is not probed: GET and OPTIONS alone, within the audit's budget. */
export function liveCards(context: LookupContext, target: UrlTarget): Promise<DiscoveryReport> {
  return inTurn(context, target.url, async (timeoutMs, signal) => {
    const visit = new Visit(guarded(context));
    try {
      const limits = { ...DEFAULT_LIMITS, requests: AUDIT_REQUESTS, timeoutMs: timeoutMs / 2, signal };
      const found = await discover(new Reader(cardClient(visit), limits), {
        ...planFor(target.url).plan,
        isThorough: false,
      });
      const report = judgeDiscovery(found, {
        liveOf: () => ({ skipped: "this page does not connect for it" }),
        registryOf: () => ({ skipped: "this page does not ask the registry" }),
      });
      return [masked(report, target), visit.wasAskedToWait ? { ms: visit.retryAfterMs } : null];
    } finally {
      visit.close();
    }
  });
}
