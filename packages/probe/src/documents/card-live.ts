import {
  FOREIGN_HOST,
  FOREIGN_ORIGIN,
  type Live,
  needsInitialize,
  remotesOf,
  type Tried,
} from "@mcp-trust/card";
import { deadline, isLoopback, type JsonObject, type Obstacle, refusalOf } from "@mcp-trust/core";
import type { Visit } from "@mcp-trust/egress";
import { type Attempt, type Conversation, greet, MODERN_PARAMS, withShortTimer } from "../mcp/handshake.ts";
import { closeSession, type ProbeLimits } from "../mcp/mcp.ts";
import { negotiate } from "../mcp/negotiate.ts";

const REFUSALS = {
  credentials: "the server asks for credentials",
  payment: "the server asks for payment",
  rate_limit: "the server asked us to slow down",
  bot_wall: "a bot wall turned us away",
};

/** Null when the answer shows that no MCP server is there. */
function whyUnknown(obstacle: Obstacle): string | null {
  if (obstacle.type === "fault") return `no connection: ${obstacle.detail}`;
  const refusal = refusalOf(obstacle);
  if (refusal) return REFUSALS[refusal];
  return obstacle.status >= 500 || obstacle.speaksRpc ? `the handshake got HTTP ${obstacle.status}` : null;
}

/** Repeats a message of the handshake inside the open session, so that no second one is opened. */
async function tryWith(
  talk: Conversation,
  attempt: Attempt,
  headers: Record<string, string>,
): Promise<Tried> {
  const { channel, dialect } = attempt;
  if (talk.visit.wasAskedToWait) return { skipped: REFUSALS.rate_limit };
  channel.extraHeaders = headers;
  await withShortTimer(talk, (signal) =>
    dialect === "modern"
      ? channel.call("server/discover", MODERN_PARAMS, { signal })
      : channel.notify("notifications/initialized", signal),
  );
  channel.extraHeaders = {};
  const { status } = channel;
  if (status === null) return { skipped: "the request got no answer" };
  return status === 429 || status >= 500 ? { skipped: `the request got HTTP ${status}` } : status;
}

async function takesInitialize(talk: Conversation): Promise<boolean | undefined> {
  const attempt = await greet(talk, "legacy");
  await closeSession(attempt);
  const { handshake, obstacle } = attempt;
  if (handshake) return true;
  return obstacle?.type === "answer" && obstacle.status < 500 && !refusalOf(obstacle) ? false : undefined;
}

/** The handshake, and what a foreign Origin and Host get. Only a person who asks for it sends those. */
export async function probeLive(
  visit: Visit,
  endpoint: string,
  card: JsonObject | null,
  { timeoutMs, signal: parent }: ProbeLimits,
): Promise<Live | { skipped: string }> {
  const { signal, clear } = deadline(timeoutMs, parent);
  const talk = { visit, url: new URL(endpoint), timeoutMs, signal };
  const listedAsSse = remotesOf(card).some(({ type }) => type === "sse");
  const attempt = await negotiate({ ...talk, known: null, listedAsSse });
  try {
    const { handshake, obstacle } = attempt;
    if (!handshake) {
      const skipped = obstacle && whyUnknown(obstacle);
      const untried = { skipped: "the endpoint does not speak MCP" };
      return skipped ? { skipped } : { endpoint, handshake, foreignOrigin: untried, foreignHost: untried };
    }
    return {
      endpoint,
      handshake,
      foreignOrigin: await tryWith(talk, attempt, { origin: FOREIGN_ORIGIN }),
      foreignHost: isLoopback(endpoint)
        ? await tryWith(talk, attempt, { host: FOREIGN_HOST })
        : { skipped: "the server is not local" },
      alsoInitializes: needsInitialize(card, endpoint, handshake) ? await takesInitialize(talk) : undefined,
    };
  } finally {
    clear();
    await closeSession(attempt);
  }
}
