import { type Dialect, type Observation, UserError } from "@mcp-trust/core";
import { type HashedList, hashValue, withMetadata } from "@mcp-trust/drift";
import type { ServerCardMemory } from "../events/server-card.ts";
import { instructionsDigest } from "../events/texts.ts";
import type { Measured } from "../grading/apply-waivers.ts";
import { type Audit, countsAs } from "../grading/state.ts";
import type { Judged, Verdict } from "../round.ts";
import { instructionsOf, listKey, storedMetadata, type Texts, textsOfList, toolsOf } from "./texts.ts";

/** Raise it when older code would misread a record. "The record" in docs/architecture.md has the steps. */
const RECORD_VERSION = 1;

/** An observation with its large parts taken out and named by digest. */
interface StoredObservation {
  rest: Observation;
  list: string | null;
  confirmingList: string | null;
  instructions: string | null;
  /** Absent from what the first release stored. */
  metadata?: string;
  confirmingMetadata?: string;
}

/** All that is kept of an endpoint from one round to the next. */
export interface EndpointRecord {
  version: typeof RECORD_VERSION;
  verdict: Verdict;
  dialect: Dialect | null;
  audit: Audit | null;
  serverCard?: ServerCardMemory;
  latest: StoredObservation;
  /** How many tools the latest round read. It stands in for the count until a list has been read whole. */
  toolsRead?: number;
  /** The observation behind the grade, when the latest round did not count. */
  graded: StoredObservation | null;
}

/** Reads a stored record. One without a version has the shape of version 1. */
export function readRecord(text: string): EndpointRecord {
  const record = { version: 1, ...JSON.parse(text) };
  if (record.version === RECORD_VERSION) return record;
  throw new UserError(
    `an endpoint's record was written by a newer mcp-trust (version ${record.version}, ours is ${RECORD_VERSION}): upgrade`,
  );
}

/** The observation less its tools, instructions and capabilities, which can run to megabytes. */
export function withoutTexts(observation: Observation): Observation {
  const { handshake, list, confirmingList } = observation;
  return {
    ...observation,
    handshake: handshake && { ...handshake, declaredCapabilities: undefined, instructions: null },
    list: list && { ...list, tools: [] },
    confirmingList: confirmingList && { ...confirmingList, tools: [] },
  };
}

export function nextRecord(
  previous: EndpointRecord | null,
  observation: Observation,
  { verdict, list, confirmingList, metadata, confirmingMetadata }: Judged,
  { dialect, audit, serverCard }: Pick<EndpointRecord, "dialect" | "audit" | "serverCard">,
): EndpointRecord {
  const latest = {
    rest: withoutTexts(observation),
    list: list?.digest ?? null,
    confirmingList: confirmingList?.digest ?? null,
    instructions: instructionsDigest(observation),
    metadata: metadata?.digest,
    confirmingMetadata: confirmingMetadata?.digest,
  };
  const keepsGrade = countsAs(verdict.state) === null && verdict.grading !== null;
  return {
    version: RECORD_VERSION,
    verdict,
    dialect,
    audit,
    serverCard: serverCard ?? previous?.serverCard,
    latest,
    toolsRead: observation.list?.tools.length,
    graded: keepsGrade ? (previous?.graded ?? previous?.latest ?? null) : null,
  };
}

/** The keys of the lists, instructions and metadata that a record names. A list names its tools in turn. */
export function keysOf({ verdict, latest, graded }: EndpointRecord): string[] {
  const lists = [
    verdict.tools?.digest,
    latest.list,
    latest.confirmingList,
    graded?.list,
    graded?.confirmingList,
  ];
  const instructions = [verdict.instructions?.digest, latest.instructions, graded?.instructions];
  const metadata = [latest, graded].flatMap((stored) => [stored?.metadata, stored?.confirmingMetadata]);
  const keys = [
    ...lists.map((digest) => digest && listKey(digest)),
    ...instructions,
    verdict.metadata?.digest,
    ...metadata,
  ];
  return [...new Set(keys)].filter((key) => typeof key === "string");
}

/** The texts of this round that the previous record does not already hold. */
export function newTexts(previous: EndpointRecord | null, observation: Observation, judged: Judged): Texts {
  const held = new Set(previous ? keysOf(previous) : []);
  const isNew = (list: HashedList | null): list is HashedList =>
    list !== null && !held.has(listKey(list.digest));
  const texts: Texts = new Map([judged.list, judged.confirmingList].filter(isNew).flatMap(textsOfList));
  const instructions = observation.handshake?.instructions ?? null;
  const hashed = instructions === null ? null : hashValue(instructions);
  for (const one of [hashed, judged.metadata, judged.confirmingMetadata]) {
    if (one && !held.has(one.digest)) texts.set(one.digest, one.text);
  }
  return texts;
}

/** Tools come back as they were hashed: in canonical order, and without fields that were null. */
function restoreObservation(stored: StoredObservation, texts: Texts): Observation {
  const { handshake, list, confirmingList } = stored.rest;
  const metadata = storedMetadata(stored.metadata, texts);
  const confirmingMetadata = storedMetadata(stored.confirmingMetadata, texts);
  return {
    ...stored.rest,
    handshake: handshake && {
      ...handshake,
      declaredCapabilities: metadata?.capabilities,
      instructions: instructionsOf(stored.instructions, texts),
    },
    list: list && { ...list, tools: withMetadata(toolsOf(stored.list, texts), metadata) },
    confirmingList: confirmingList && {
      ...confirmingList,
      tools: withMetadata(toolsOf(stored.confirmingList, texts), confirmingMetadata),
    },
  };
}

/** A record with its texts put back. `texts` holds those under `keysOf(record)`. */
export function measuredOf({ verdict, latest, graded }: EndpointRecord, texts: Texts): Measured {
  const lastDigest = latest.rest.list?.complete ? null : verdict.tools?.digest;
  return {
    verdict,
    observation: restoreObservation(latest, texts),
    gradedObservation: graded && restoreObservation(graded, texts),
    lastTools: lastDigest
      ? withMetadata(toolsOf(lastDigest, texts), storedMetadata(verdict.metadata?.digest, texts))
      : null,
  };
}
