import {
  type AgentCardObservation,
  asObject,
  type Dialect,
  type Json,
  type Observation,
} from "@mcp-trust/core";
import { type HashedList, hashTools } from "@mcp-trust/drift";
import { type CardUpdate, followCard } from "../events/agent-card.ts";
import type { EventDraft } from "../events/event.ts";
import { movedEvent, type Place } from "../events/milestones.ts";
import { followServerCard, type ServerCardSighting, type ServerCardUpdate } from "../events/server-card.ts";
import type { Waiver } from "../flags/flagging.ts";
import type { Audit } from "../grading/state.ts";
import { judgeRound } from "../round.ts";
import type { Finding } from "../rules/finding.ts";
import { type EndpointRecord, newTexts, nextRecord } from "./endpoint-record.ts";
import { instructionsOf, listKey, storedMetadata, type Texts, toolsOf } from "./texts.ts";

/** What a probe saw, and what was stored before it. Plain JSON, so that it can go to the judging thread. */
export interface RoundFacts {
  observation: Observation;
  dialect: Dialect | null;
  audit: Audit | null;
  card: AgentCardObservation;
  serverCard: Omit<ServerCardSighting, "observation" | "known"> | null;
  record: EndpointRecord | null;
  knownCardDigest: string | null;
  /** That card was removed, and has not returned. */
  isCardGone?: boolean;
  /** Those of the stored texts that have changed since. */
  earlierTexts: [string, string][];
  waivers: Waiver[];
  listingFindings: Finding[];
}

/** All that a round leaves to be stored. */
export interface Conclusion {
  record: EndpointRecord;
  texts: Texts;
  events: EventDraft[];
  card: CardUpdate | null;
  serverCard: ServerCardUpdate | null;
}

export function concludeRound(facts: RoundFacts, hashed?: HashedList | null): Conclusion {
  const { observation, record, waivers, listingFindings } = facts;
  const texts: Texts = new Map(facts.earlierTexts);
  const { tools, metadata, instructions } = record?.verdict ?? {};
  const baseline = {
    list: tools && texts.has(listKey(tools.digest)) ? hashTools(toolsOf(tools.digest, texts)) : null,
    metadata: storedMetadata(metadata?.digest, texts),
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
    card: followCard(
      knownCard ? asObject(JSON.parse(knownCard)) : null,
      facts.card,
      waivers,
      facts.isCardGone,
    ),
  };
}

/** The URL that a registry name left, or the one that it points to instead. */
export type MoveEnd = Omit<Place, "list"> & { tools: Json[] | null };

export function concludeMove({ name, from, to }: { name: string; from: MoveEnd; to: MoveEnd }): EventDraft {
  const place = (end: MoveEnd): Place => ({ ...end, list: end.tools && hashTools(end.tools) });
  return movedEvent(name, place(from), place(to));
}
