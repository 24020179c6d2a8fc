import {
  type Dialect,
  deadline,
  OBSERVATION_VERSION,
  type Observation,
  type Obstacle,
  SECOND,
} from "@mcp-trust/core";
import { type HashedList, hashTools } from "@mcp-trust/drift";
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
    const isNews = list?.complete && list.pages > 0 && hashed?.digest !== target.toolsDigest;
    const confirmingList = isNews ? (await read(attempt)).list : null;

    await closeSession(attempt);

    const observation: Observation = {
      schemaVersion: OBSERVATION_VERSION,
      url: target.url,
      at,
      tls: visit.tls,
      latencyMs: first.elapsedMs,
      handshake: attempt.handshake ?? first.handshake,
      list,
      confirmingList,
      obstacle: excusingOurStall(obstacle, visit, timeoutMs),
      oddities: [...visit.oddities],
      oauth: null,
    };
    return { observation, hashed, dialect: dialectToRemember(first, known) };
  } finally {
    clear();
  }
}
