import type { Dialect, Json, Observation, ToolList } from "@mcp-trust/core";
import { type HashedList, hashValue } from "@mcp-trust/drift";
import {
  type Audit,
  countsAs,
  instructionsDigest,
  type Judged,
  type ServerCardMemory,
  type Verdict,
} from "@mcp-trust/judge";
import { listKey, type Texts, textsOfList } from "./rounds/text-keys.ts";

export { listKey, type Texts };

/** An observation with its large parts taken out and named by digest. */
export interface StoredObservation {
  rest: Observation;
  list: string | null;
  confirmingList: string | null;
  instructions: string | null;
}

/** All that is kept of an endpoint from one round to the next. */
export interface EndpointRecord {
  verdict: Verdict;
  dialect: Dialect | null;
  audit: Audit | null;
  serverCard?: ServerCardMemory;
  latest: StoredObservation;
  /** The observation behind the grade, when the latest round did not count. */
  graded: StoredObservation | null;
}

function emptied(list: ToolList | null): ToolList | null {
  return list && { ...list, tools: [] };
}

export function nextRecord(
  previous: EndpointRecord | null,
  observation: Observation,
  { verdict, list, confirmingList }: Judged,
  { dialect, audit, serverCard }: Pick<EndpointRecord, "dialect" | "audit" | "serverCard">,
): EndpointRecord {
  const { handshake } = observation;
  const latest = {
    rest: {
      ...observation,
      handshake: handshake && { ...handshake, instructions: null },
      list: emptied(observation.list),
      confirmingList: emptied(observation.confirmingList),
    },
    list: list?.digest ?? null,
    confirmingList: confirmingList?.digest ?? null,
    instructions: instructionsDigest(observation),
  };
  const keepsGrade = countsAs(verdict.state) === null && verdict.grading !== null;
  return {
    verdict,
    dialect,
    audit,
    serverCard: serverCard ?? previous?.serverCard,
    latest,
    graded: keepsGrade ? (previous?.graded ?? previous?.latest ?? null) : null,
  };
}

/** The keys of the lists and instructions that a record names. A list names its tools in turn. */
export function keysOf({ verdict, latest, graded }: EndpointRecord): string[] {
  const lists = [
    verdict.tools?.digest,
    latest.list,
    latest.confirmingList,
    graded?.list,
    graded?.confirmingList,
  ];
  const instructions = [verdict.instructions?.digest, latest.instructions, graded?.instructions];
  return [...new Set([...lists.map((digest) => digest && listKey(digest)), ...instructions])].filter(
    (key) => typeof key === "string",
  );
}

/** The texts of this round that the previous record does not already hold. */
export function newTexts(previous: EndpointRecord | null, observation: Observation, judged: Judged): Texts {
  const held = new Set(previous ? keysOf(previous) : []);
  const isNew = (list: HashedList | null): list is HashedList =>
    list !== null && !held.has(listKey(list.digest));
  const texts: Texts = new Map([judged.list, judged.confirmingList].filter(isNew).flatMap(textsOfList));
  const instructions = observation.handshake?.instructions ?? null;
  const hashed = instructions === null ? null : hashValue(instructions);
  if (hashed && !held.has(hashed.digest)) texts.set(hashed.digest, hashed.text);
  return texts;
}

export function toolsOf(digest: string | null | undefined, texts: Texts): Json[] {
  const members: string[] = digest ? JSON.parse(texts.get(listKey(digest)) ?? "[]") : [];
  return members.map((member) => JSON.parse(texts.get(member) ?? "null"));
}

export function instructionsOf(digest: string | null | undefined, texts: Texts): string | null {
  return digest ? JSON.parse(texts.get(digest) ?? "null") : null;
}

/** Tools come back as they were hashed: their six fields, in canonical order. */
export function restoreObservation(stored: StoredObservation, texts: Texts): Observation {
  const { handshake, list, confirmingList } = stored.rest;
  return {
    ...stored.rest,
    handshake: handshake && { ...handshake, instructions: instructionsOf(stored.instructions, texts) },
    list: list && { ...list, tools: toolsOf(stored.list, texts) },
    confirmingList: confirmingList && { ...confirmingList, tools: toolsOf(stored.confirmingList, texts) },
  };
}
