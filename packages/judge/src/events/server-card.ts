import {
  type CardPlace,
  type Discovery,
  type DiscoveryReport,
  judgeDiscovery,
  objectIn,
  type RegistryEntry,
} from "@mcp-trust/card";
import { DAY, type JsonObject, type Observation } from "@mcp-trust/core";
import { hashValue, sameValue } from "@mcp-trust/drift";
import { serverCardChanges } from "../changes/server-card.ts";
import { type State, standingOf } from "../grading/state.ts";
import { draft, draftOf, type EventDraft, hashOrNull } from "./event.ts";

/** `invalid` is a broken MUST in the card itself. Faults of its hosting or the catalog do not count. */
export const SERVER_CARD_STATUSES = ["valid", "invalid", "none"] as const;
export type ServerCardStatus = (typeof SERVER_CARD_STATUSES)[number];

/** What one audit saw. */
export interface ServerCardAudit {
  found: Discovery;
  place: CardPlace | null;
  /** A hash of what a quiet round compares. Null with no card. */
  mark: string | null;
}

/** What the next round needs of the last audit. */
export interface ServerCardMemory extends Omit<ServerCardAudit, "found"> {
  auditedAt: string;
  state: State;
  /** Null when the audit could not tell. */
  status: ServerCardStatus | null;
}

export interface ServerCardUpdate {
  memory: ServerCardMemory;
  report: DiscoveryReport;
  card: JsonObject | null;
  event: EventDraft | null;
}

/** The rules on what a round fetched. Its own handshake serves the consistency rules. */
export function serverCardReport(
  found: Discovery,
  { url: endpoint, handshake }: Observation,
  registry: RegistryEntry = { skipped: "no listing has this name" },
): DiscoveryReport {
  const unsent = { skipped: "only `mcp-trust card --transport` sends that request" };
  const live = handshake
    ? { endpoint, handshake, foreignOrigin: unsent, foreignHost: unsent }
    : { skipped: "there was no handshake" };
  return judgeDiscovery(found, { liveOf: () => live, registryOf: () => registry });
}

export function serverCardStatus({ results }: DiscoveryReport): ServerCardStatus | null {
  const found = results.find(({ id }) => id === "card.found")?.status;
  if (found !== "pass") return found === "fail" ? "none" : null;
  const musts = results.filter(({ tier, level }) => tier === "card" && level === "must");
  if (musts.some(({ status }) => status === "fail")) return "invalid";
  return musts.some(({ crashed }) => crashed) ? null : "valid";
}

function eventOf(was: ServerCardStatus | null, is: ServerCardStatus | null, cards: (JsonObject | null)[]) {
  if (was === null || is === null) return null;
  const [before = null, after = null] = cards;
  const [oldHash, newHash] = [before, after].map((card) => hashOrNull(card && hashValue(card).digest));
  const facts = (type: string): JsonObject => ({ type, oldHash: oldHash ?? null, newHash: newHash ?? null });
  if (was === "none" && is === "none") return null;
  if (was === "none") return draft("server_card", "additive", "It now has a Server Card", facts("appeared"));
  if (is === "none") return draft("server_card", "breaking", "Its Server Card is gone", facts("removed"));
  if (sameValue(before, after)) return null;
  return draftOf("server_card", serverCardChanges(before, after), facts("changed"));
}

export interface ServerCardSighting {
  audit: ServerCardAudit;
  observation: Observation;
  known: ServerCardMemory | null;
  knownCard: JsonObject | null;
  registry?: RegistryEntry;
}

/** Null when the last card stands. The first sight of a card, or of its absence, is a baseline. */
export function followServerCard(sighting: ServerCardSighting): ServerCardUpdate | null {
  const { audit, observation, known, knownCard } = sighting;
  const { found, place, mark } = audit;
  const report = serverCardReport(found, observation, sighting.registry);
  let status = serverCardStatus(report);
  if (known?.place && !place) {
    const miss = found.misses.find(({ url }) => url === known.place?.url);
    // A refusal may be meant for us alone. A barred host, such as one that opted out, is forgotten at once.
    if (miss?.kind === 401 || miss?.kind === 403) status = null;
    const isRecent = Date.parse(observation.at) - Date.parse(known.auditedAt) < 14 * DAY;
    if (status === null && isRecent && !found.misses.some(({ kind }) => kind === "barred")) return null;
  }
  // An audit that could not tell does not undo the knowledge that there was no card.
  if (known?.status === "none") status ??= "none";
  const card = found.cards[0] ? objectIn(found.cards[0].body) : null;
  const memory = { place, mark, status, auditedAt: observation.at, state: standingOf(observation).state };
  return { memory, report, card, event: eventOf(known?.status ?? null, status, [knownCard, card]) };
}
