import {
  type CardObservation,
  deadline,
  isObject,
  type Json,
  type JsonObject,
  tryParseJson,
} from "@mcp-trust/core";
import { DOCUMENT_CAP, EgressError, type Visit } from "@mcp-trust/egress";
import type { ProbeLimits } from "./mcp.ts";

const CARD_PATH = "/.well-known/agent-card.json";
const OLD_CARD_PATH = "/.well-known/agent.json";

export interface CardTarget {
  origin: string;
  /** Where the card was last found. */
  knownCardUrl: string | null;
}

/** After `stop` the host is down or wants peace, so the other path is not tried. */
type Fetched = JsonObject | "not_found" | "no_card" | "stop";

/** Catch-all routes answer every path with a page, `{}` or a status object. A faulty card still counts. */
function isAgentCard(value: Json | undefined): value is JsonObject {
  if (!isObject(value) || typeof value.name !== "string") return false;
  const hasAddress = typeof value.url === "string" || Array.isArray(value.supportedInterfaces);
  const hasSkills = Array.isArray(value.skills);
  return [hasAddress, hasSkills, isObject(value.capabilities)].filter(Boolean).length >= 2;
}

async function fetchCard(visit: Visit, url: URL, signal: AbortSignal): Promise<Fetched> {
  try {
    const response = await visit.request(url, {
      method: "GET",
      headers: { accept: "application/json" },
      signal,
    });
    try {
      if (visit.wasAskedToWait) return "stop";
      if (response.status === 404) return "not_found";
      if (response.status !== 200) return "no_card";
      const document = tryParseJson(await response.text(DOCUMENT_CAP));
      return isAgentCard(document) ? document : "no_card";
    } finally {
      await response.close();
    }
  } catch (error) {
    if (!(error instanceof EgressError)) throw error;
    return error.kind === "cap" || error.kind === "redirect" ? "no_card" : "stop";
  }
}

/** Looks for a host's A2A agent card, at the old path only if the present one gave none. */
export async function probeAgentCard(
  visit: Visit,
  { origin, knownCardUrl }: CardTarget,
  limits: ProbeLimits,
): Promise<CardObservation> {
  const { signal, clear } = deadline(limits.timeoutMs, limits.signal);
  try {
    let missing = 0;
    for (const path of [CARD_PATH, OLD_CARD_PATH]) {
      const url = new URL(path, origin);
      const fetched = await fetchCard(visit, url, signal);
      if (typeof fetched === "object") return { outcome: "found", cardUrl: url.href, card: fetched };
      // While the known card cannot be read, a stale one at the old path would look like a change.
      if (fetched === "stop" || (fetched !== "not_found" && url.href === knownCardUrl)) break;
      if (fetched === "not_found") missing++;
    }
    return { outcome: missing === 2 ? "absent" : "unknown" };
  } finally {
    clear();
  }
}
