import { type AgentCardObservation, isObject, type JsonObject } from "@mcp-trust/core";
import type { Visit } from "@mcp-trust/egress";
import { fetchDocument } from "./documents.ts";

const CARD_PATH = "/.well-known/agent-card.json";
const OLD_CARD_PATH = "/.well-known/agent.json";

export interface AgentCardTarget {
  origin: string;
  /** Where the card was last found. */
  knownCardUrl: string | null;
}

/** Catch-all routes answer every path with `{}` or a status object. A faulty card still counts. */
function isAgentCard(value: JsonObject): boolean {
  const hasAddress = typeof value.url === "string" || Array.isArray(value.supportedInterfaces);
  const marks = [hasAddress, Array.isArray(value.skills), isObject(value.capabilities)];
  return typeof value.name === "string" && marks.filter(Boolean).length >= 2;
}

/** Looks for a host's A2A agent card, at the old path only if the present one gave none. */
export async function probeAgentCard(
  visit: Visit,
  target: AgentCardTarget,
  signal: AbortSignal,
): Promise<AgentCardObservation> {
  let missing = 0;
  for (const path of [CARD_PATH, OLD_CARD_PATH]) {
    const url = new URL(path, target.origin);
    const card = await fetchDocument(visit, url, signal);
    if (typeof card === "object" && isAgentCard(card)) return { outcome: "found", cardUrl: url.href, card };
    // While the known card cannot be read, a stale one at the old path would look like a change.
    if (card === "stop" || (card !== "not_found" && url.href === target.knownCardUrl)) break;
    if (card === "not_found") missing++;
  }
  return { outcome: missing === 2 ? "absent" : "unknown" };
}
