import { type Dialect, type Obstacle, refusalOf, rejectsOwnHost } from "@mcp-trust/core";
import type { Visit } from "@mcp-trust/egress";
import { OLD_TRANSPORT } from "../transport/http-channel.ts";
import { type Attempt, type Conversation, greet, wantsModern, withShortTimer } from "./handshake.ts";

export interface Negotiation extends Conversation {
  /** The dialect that worked last time. */
  known: Dialect | null;
  /** Whether the listing says HTTP+SSE. */
  listedAsSse: boolean;
}

const DIALECTS: Dialect[] = ["modern", "legacy", "sse"];

/** Whether asking in another dialect would be rude or could not help. */
function isFinal(obstacle: Obstacle, { visit, signal }: Negotiation): boolean {
  if (signal.aborted || visit.wasAskedToWait) return true;
  const refusal = refusalOf(obstacle);
  if (refusal === "rate_limit" || refusal === "bot_wall") return true;
  if (obstacle.step === "discover") {
    // Gateways refuse, and handlers crash on, the one method they have not heard of.
    if (obstacle.type === "answer" || obstacle.kind === "timeout") return false;
    return !visit.hasConnected || ["barred", "certificate", "redirect", "ours"].includes(obstacle.kind);
  }
  if (obstacle.type === "fault" || refusal !== null || rejectsOwnHost(obstacle)) return true;
  return obstacle.status > 501 && !obstacle.speaksRpc;
}

/** An open GET is billed until it closes, so it is tried only where the POST's answer suggests it. */
function suggestsSse(obstacle: Obstacle | null | undefined): boolean {
  if (obstacle?.type !== "answer") return false;
  const { status, problem, speaksRpc } = obstacle;
  if (problem === OLD_TRANSPORT || status === 404 || status === 405) return true;
  return status === 400 || (!speaksRpc && (status === 501 || status === 202));
}

/** Of several failed tries, the one that says most about the server. */
function mostTelling(tries: Map<Dialect, Attempt>, last: Attempt): Attempt {
  const [modern, legacy, sse] = DIALECTS.map((dialect) => tries.get(dialect));
  const refused = [last, sse, legacy, modern].find((one) => one?.obstacle && refusalOf(one.obstacle));
  const fromStream = sse?.obstacle;
  const streamSpokeMcp =
    fromStream?.step !== "sse_stream" || (fromStream.type === "answer" && fromStream.speaksRpc);
  if (refused) return refused;
  if (sse && streamSpokeMcp) return sse;
  if (modern && legacy && wantsModern(legacy)) return modern;
  return legacy ?? last;
}

/** Free hosting stops an idle server, and its proxy holds our request while that starts again. */
function describeSilence(attempt: Attempt, tries: Map<Dialect, Attempt>, visit: Visit): Attempt {
  const isSilent = [...tries.values()].every(
    ({ obstacle }) => obstacle?.type === "fault" && obstacle.kind === "timeout",
  );
  if (!isSilent || !visit.hasConnected || attempt.obstacle?.type !== "fault") return attempt;
  const detail = "it connected and did not answer in time, as a sleeping server does";
  return { ...attempt, obstacle: { ...attempt.obstacle, detail } };
}

function tryDialect(dialect: Dialect, plan: Negotiation, patient: boolean): Promise<Attempt> {
  if (dialect !== "modern" || patient) return greet(plan, dialect);
  return withShortTimer(plan, (signal) => greet({ ...plan, signal }, dialect));
}

/** Finds the dialect that the server speaks. The caller closes the channel that comes back. */
export async function negotiate(plan: Negotiation): Promise<Attempt> {
  const tries = new Map<Dialect, Attempt>();
  const queue = [...new Set([plan.known ?? "modern", ...DIALECTS])];
  const giveUp = (last: Attempt): Attempt => describeSilence(mostTelling(tries, last), tries, plan.visit);
  for (let dialect = queue.shift() ?? "modern"; ; ) {
    const legacy = tries.get("legacy");
    const patient = plan.known === "modern" || (legacy !== undefined && wantsModern(legacy));
    const attempt = await tryDialect(dialect, plan, patient);
    const earlierDiscover = tries.get("modern")?.obstacle;
    if (attempt.handshake || !attempt.obstacle) {
      if (dialect !== "modern") noteFailedDiscover(plan.visit, earlierDiscover);
      return attempt;
    }
    tries.set(dialect, attempt);
    if (isFinal(attempt.obstacle, plan)) return giveUp(attempt);

    // A modern-only server that was merely slow has now said so, and gets the time that is left.
    if (dialect === "legacy" && wantsModern(attempt) && earlierDiscover?.type === "fault")
      queue.unshift("modern");
    const next = queue.shift();
    const worthStream = plan.listedAsSse || suggestsSse(tries.get("legacy")?.obstacle);
    if (next === undefined || (next === "sse" && !worthStream)) return giveUp(attempt);
    await attempt.channel.close(plan.signal);
    dialect = next;
  }
}

function noteFailedDiscover(visit: Visit, obstacle: Obstacle | null | undefined): void {
  if (!obstacle || (obstacle.type === "answer" && obstacle.status < 500)) return;
  const got = obstacle.type === "answer" ? `HTTP ${obstacle.status}` : "no answer";
  visit.note("discover_failed", `server/discover got ${got} instead of a JSON-RPC error.`);
}

/** The dialect to open with next round. */
export function dialectToRemember(
  { dialect, handshake, obstacle }: Attempt,
  known: Dialect | null,
): Dialect | null {
  const refusal = obstacle && refusalOf(obstacle);
  if (handshake || refusal === "credentials" || refusal === "payment") return dialect;
  if (obstacle?.type !== "fault" || obstacle.kind !== "timeout") return known;
  // What timed out gets the whole time next round, unless a discover has just had it.
  return dialect === "modern" && known === "modern" ? null : dialect;
}
