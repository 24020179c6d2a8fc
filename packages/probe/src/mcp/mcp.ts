import {
  type Dialect,
  deadline,
  OBSERVATION_VERSION,
  type Observation,
  type Obstacle,
  type PaymentTerms,
  paymentOf,
  SECOND,
} from "@mcp-trust/core";
import {
  type Hashed,
  type HashedList,
  hashTools,
  type Metadata,
  metadataOf,
  sameValue,
} from "@mcp-trust/drift";
import type { Visit } from "@mcp-trust/egress";
import { HttpChannel } from "../transport/http-channel.ts";
import { type Attempt, greet } from "./handshake.ts";
import { type ListAttempt, listTools } from "./list-tools.ts";
import { dialectToRemember, negotiate } from "./negotiate.ts";

export interface McpTarget {
  url: string;
  /** The dialect that worked last time. */
  dialect?: Dialect | null;
  listedAsSse?: boolean;
  /** The digest of the last complete list. Any other list is read twice. */
  toolsDigest?: string | null;
  /** The same for the metadata that came with it. */
  metadataDigest?: string | null;
  /** The last x402 challenge. Any other is asked for twice. */
  payment?: PaymentTerms;
}

export interface ProbeLimits {
  timeoutMs: number;
  /** Abandons the probe. */
  signal?: AbortSignal;
}

export interface McpProbe {
  observation: Observation;
  /** The hash of `observation.list`, which the probe had to work out anyway. */
  hashed: HashedList | null;
  metadata: Hashed<Metadata> | null;
  /** The dialect to open with next time. */
  dialect: Dialect | null;
}

/** A session is closed even after the deadline, or it would stay in the server's memory. */
export const CLOSE_TIMEOUT_MS = SECOND;
const TOLERATED_STALL_MS = SECOND;

export async function closeSession({ channel }: Attempt): Promise<void> {
  const { signal, clear } = deadline(CLOSE_TIMEOUT_MS);
  await channel.close(signal).finally(clear);
}

function lostSession({ channel }: Attempt, { obstacle }: ListAttempt): boolean {
  const hadSession = channel instanceof HttpChannel && channel.sessionId !== null;
  if (!hadSession || obstacle?.type !== "answer") return false;
  return obstacle.status === 404 || (obstacle.status === 400 && /session/i.test(obstacle.excerpt));
}

function excusingOurStall(obstacle: Obstacle | null, visit: Visit, timeoutMs: number): Obstacle | null {
  const stalled = visit.clock.lostMs() > Math.min(TOLERATED_STALL_MS, timeoutMs / 4);
  if (obstacle?.type !== "fault" || !stalled) return obstacle;
  if (!["timeout", "connection", "dns"].includes(obstacle.kind)) return obstacle;
  return { ...obstacle, kind: "ours", detail: "our own process stood still during the probe" };
}

/** The whole MCP conversation with one endpoint. It reads and never calls a tool. */
export async function probeMcp(visit: Visit, target: McpTarget, limits: ProbeLimits): Promise<McpProbe> {
  const at = new Date().toISOString();
  const { timeoutMs } = limits;
  const { signal, clear } = deadline(timeoutMs, limits.signal);
  const talk = { visit, url: new URL(target.url), timeoutMs, signal };
  const read = async ({ channel, handshake, obstacle }: Attempt): Promise<ListAttempt> =>
    handshake && !obstacle ? listTools(talk, channel, handshake) : { list: null, obstacle };

  try {
    const known = target.dialect ?? null;
    const first = await negotiate({ ...talk, known, listedAsSse: target.listedAsSse ?? false });
    let attempt = first;
    let listed = await read(attempt);
    if (lostSession(attempt, listed)) {
      visit.note("session_lost", "The server forgot our session; we started once more.");
      await attempt.channel.close(signal);
      attempt = await greet(talk, attempt.dialect);
      listed = await read(attempt);
    }

    const { list, obstacle } = listed;
    const hashed = list && hashTools(list.tools);
    const metadata = metadataOf(attempt, list);
    const isKnown = hashed?.digest === target.toolsDigest && metadata?.digest === target.metadataDigest;
    const confirmingList = list?.complete && list.pages > 0 && !isKnown ? (await read(attempt)).list : null;

    const payment = paymentOf(listed);
    const hasNewTerms = payment && !sameValue(payment, target.payment) && !visit.wasAskedToWait;
    // The request that met the challenge is sent again: the handshake, or else the list.
    const again = hasNewTerms && !attempt.handshake ? await greet(talk, attempt.dialect) : null;
    const confirmingPayment = hasNewTerms ? paymentOf(again ?? (await read(attempt))) : undefined;

    await closeSession(attempt);
    if (again) await closeSession(again);

    const observation: Observation = {
      schemaVersion: OBSERVATION_VERSION,
      url: target.url,
      at,
      tls: visit.tls,
      latencyMs: first.elapsedMs,
      handshake: attempt.handshake ?? first.handshake,
      list,
      confirmingList,
      confirmingPayment,
      obstacle: excusingOurStall(obstacle, visit, timeoutMs),
      oddities: [...visit.oddities],
      oauth: null,
    };
    return { observation, hashed, metadata, dialect: dialectToRemember(first, known) };
  } finally {
    clear();
  }
}
