import { hashValue, type Metadata, shortHash, withoutIdsAndTimes } from "@mcp-trust/drift";
import type { Change } from "../changes/change.ts";
import { isAtLeast, worstFirst } from "../changes/severity.ts";
import { differingFields, metadataChanges, type Offer } from "../changes/tools/metadata.ts";
import { draftOf, type EventDraft } from "./event.ts";

interface UnstableField {
  pointer: string;
  calmRounds: number;
}

/** What is remembered of the metadata that came with the last complete list. */
export interface MetadataMemory {
  /** Of the metadata as it was served. Its text is stored under this. */
  digest: string;
  /** The published hash, which leaves out request ids and times. */
  hash: string;
  unstable: UnstableField[];
}

export interface MetadataSighting {
  /** Absent until a first list, and in what the first release stored. */
  memory: MetadataMemory | undefined;
  /** What `memory` names. Its metadata is needed only when the digest has changed. */
  baseline: Offer;
  first: Offer;
  /** The confirming read, or else the first. */
  latest: Offer;
  /** Of the latest metadata. */
  digest: string;
}

const CALM_ROUNDS = 4;
const MAX_UNSTABLE = 20;
const MAX_POINTER = 200;

export function metadataHash(metadata: Metadata): string {
  return shortHash(hashValue(withoutIdsAndTimes(metadata)).digest);
}

function changesBetween(before: Offer, after: Offer): Change[] {
  const comparable = (offer: Offer): Offer => ({ ...offer, metadata: withoutIdsAndTimes(offer.metadata) });
  return metadataChanges(comparable(before), comparable(after));
}

/** One random id after another can look like a swap of account numbers. */
function isSwapOfIds({ type, after }: Change): boolean {
  return type === "destination_swapped" && typeof after === "string" && /^[\w-]+$/.test(after);
}

/** Instability is kept by field, so that a request id in a tool hides no other change to that tool. */
export function followMetadata(sighting: MetadataSighting): {
  memory: MetadataMemory;
  event: EventDraft | null;
} {
  const { memory: known, baseline, first, latest, digest } = sighting;
  const flickering = first === latest ? new Set<string>() : differingFields(first, latest);
  const wasUnstable = new Set(known?.unstable.map(({ pointer }) => pointer));
  const calming = (known?.unstable ?? [])
    .map(({ pointer, calmRounds }) => ({ pointer, calmRounds: calmRounds + 1 }))
    .filter(({ pointer, calmRounds }) => calmRounds < CALM_ROUNDS && !flickering.has(pointer));
  const unstable = [...[...flickering].map((pointer) => ({ pointer, calmRounds: 0 })), ...calming]
    .filter(({ pointer }) => pointer.length <= MAX_POINTER)
    .slice(0, MAX_UNSTABLE);
  const isSame = known?.digest === digest;
  const memory = { digest, hash: isSame ? known.hash : metadataHash(latest.metadata), unstable };
  if (!known || (isSame && first === latest)) return { memory, event: null };

  const isNoise = (change: Change): boolean => {
    const { pointer, severity } = change;
    if (severity === "review") return wasUnstable.has(pointer) && isSwapOfIds(change);
    // Keys made up anew for each request would otherwise "begin" to be unstable every round.
    if (flickering.has(pointer)) return wasUnstable.size > 0;
    return wasUnstable.has(pointer) && !isAtLeast(severity, "additive");
  };
  const inLatest = changesBetween(baseline, latest);
  const told = new Set(inLatest.map(({ sentence }) => sentence));
  // What only the first of the two reads showed still counts, or a server could take it back at once.
  const inFirst = (first === latest ? [] : changesBetween(baseline, first)).filter(
    ({ severity, sentence }) => severity === "review" && !told.has(sentence),
  );
  const changes = worstFirst([...inLatest, ...inFirst].filter((change) => !isNoise(change)));
  if (changes.length === 0) return { memory, event: null };
  const changed = [...new Set(changes.flatMap(({ tool }) => tool ?? []))].sort();
  const facts = { oldHash: known.hash, newHash: memory.hash, added: [], removed: [], changed };
  return { memory, event: draftOf("metadata", changes, { ...facts, unstable: flickering.size > 0 }) };
}

/** One event for one round's list. Its hashes and names stay those of the definitions. */
export function joinEvents(tools: EventDraft | null, metadata: EventDraft | null): EventDraft | null {
  if (!tools || !metadata) return tools ?? metadata;
  const { oldHash = null, newHash = null, changed = [] } = metadata.facts;
  const facts = {
    ...tools.facts,
    oldMetadataHash: oldHash,
    newMetadataHash: newHash,
    metadataChanged: changed,
  };
  const joined = draftOf("tools", worstFirst([...tools.changes, ...metadata.changes]), facts);
  // Such as "Back to an earlier list: ".
  const [lead] = tools.sentence.split(tools.changes[0]?.sentence ?? "", 1);
  return { ...joined, sentence: lead + joined.sentence };
}
