import { asObject, type CardObservation, type Dialect, type Json, type Observation } from "@mcp-trust/core";
import { type HashedList, hashTools } from "@mcp-trust/drift";
import {
  type Audit,
  type EventDraft,
  type Finding,
  followCard,
  followServerCard,
  judgeRound,
  movedEvent,
  type Place,
  type ServerCardSighting,
  type Waiver,
} from "@mcp-trust/judge";
import type { RoundResult, Texts } from "@mcp-trust/store";
import {
  type EndpointRecord,
  instructionsOf,
  listKey,
  newTexts,
  nextRecord,
  toolsOf,
} from "@mcp-trust/store/endpoint-record";

// Pure, with inputs that are plain JSON, so that a large one can be sent to another thread.

export interface RoundFacts {
  observation: Observation;
  dialect: Dialect | null;
  audit: Audit | null;
  card: CardObservation;
  serverCard: Omit<ServerCardSighting, "observation" | "known"> | null;
  record: EndpointRecord | null;
  knownCardDigest: string | null;
  /** Those of the stored texts that have changed since. */
  earlierTexts: [string, string][];
  waivers: Waiver[];
  listingFindings: Finding[];
}

export type Conclusion = Omit<RoundResult, "pauseMs" | "startedAt">;

export function concludeRound(facts: RoundFacts, hashed?: HashedList | null): Conclusion {
  const { observation, record, waivers, listingFindings } = facts;
  const texts: Texts = new Map(facts.earlierTexts);
  const { tools, instructions } = record?.verdict ?? {};
  const baseline = {
    list: tools && texts.has(listKey(tools.digest)) ? hashTools(toolsOf(tools.digest, texts)) : null,
    instructions: instructionsOf(instructions?.digest, texts),
  };
  const judged = judgeRound({
    observation,
    hashed,
    previous: record?.verdict,
    baseline,
    waivers,
    listingFindings,
  });
  const knownCard = texts.get(facts.knownCardDigest ?? "");
  const serverCard =
    facts.serverCard &&
    followServerCard({ ...facts.serverCard, observation, known: record?.serverCard ?? null });
  return {
    record: nextRecord(record, observation, judged, { ...facts, serverCard: serverCard?.memory }),
    texts: newTexts(record, observation, judged),
    events: [...judged.events, ...(serverCard?.event ? [serverCard.event] : [])],
    serverCard,
    toolsRead: observation.list?.tools.length ?? null,
    card: followCard(knownCard ? asObject(JSON.parse(knownCard)) : null, facts.card, waivers),
  };
}

export type Side = Omit<Place, "list"> & { tools: Json[] | null };

export function concludeMove({ name, from, to }: { name: string; from: Side; to: Side }): EventDraft {
  const place = (side: Side): Place => ({ ...side, list: side.tools && hashTools(side.tools) });
  return movedEvent(name, place(from), place(to));
}

export const CONCLUSIONS = { round: concludeRound, move: concludeMove };
