import { DEFAULT_LIMITS, discover, placeOf, quickCheck, Reader, type SharedReads } from "@mcp-trust/card";
import { DAY, type Observation } from "@mcp-trust/core";
import { hashValue, shortHash } from "@mcp-trust/drift";
import type { Visit } from "@mcp-trust/egress";
import { type ServerCardAudit, type ServerCardMemory, standingOf } from "@mcp-trust/judge";
import { cardClient } from "@mcp-trust/probe";

export interface ServerCardTarget {
  known: ServerCardMemory | null;
  draftPaths?: string[];
  /** Look whenever the host answers, and not only in a successful round. */
  evenIfDown?: boolean;
  /** Its URL is a domain's root. With no server there, every card of the domain is looked for. */
  orDomain?: boolean;
}

export interface CardRoundLimits {
  timeoutMs: number;
  signal: AbortSignal;
  /** The visit's count of requests when the audit began, since OAuth metadata draws on the same budget. */
  sentBefore: number;
  shared?: SharedReads;
}

export const AUDIT_REQUESTS = 25;

/** One GET, and the rest of the audit only when it is due or that GET shows a change. Null for no news. */
export async function lookForServerCard(
  visit: Visit,
  observation: Observation,
  { known, draftPaths = [], orDomain }: ServerCardTarget,
  { timeoutMs, signal, sentBefore, shared }: CardRoundLimits,
): Promise<ServerCardAudit | null> {
  const { url, at, handshake } = observation;
  const limits = { ...DEFAULT_LIMITS, requests: AUDIT_REQUESTS, timeoutMs: timeoutMs / 3, signal };
  const reader = new Reader(cardClient(visit, sentBefore), limits, shared);
  const markAt = async (place: ServerCardMemory["place"]): Promise<string | null | undefined> => {
    const seen = await quickCheck(reader, url, place);
    // The consistency rules read the handshake too.
    const compared = [handshake?.serverInfo, handshake?.protocolVersion, handshake?.supportedVersions];
    return seen ? shortHash(hashValue([seen, JSON.stringify(compared)]).digest) : (seen as null | undefined);
  };

  const { state } = standingOf(observation);
  const mark = await markAt(known?.place ?? null);
  const isDue =
    !known || known.state !== state || Math.abs(Date.parse(at) - Date.parse(known.auditedAt)) >= 7 * DAY;
  if (!isDue && (mark === undefined || mark === known.mark)) return null;

  const kind = orDomain && !handshake ? "domain" : "endpoint";
  const found = await discover(reader, { url, kind, draftPaths, isThorough: false });
  const [card] = found.cards;
  const place = card ? placeOf(card) : null;
  return { found, place, mark: (place && (await markAt(place))) ?? null };
}
