import type { Observation } from "@mcp-trust/core";
import { type Hashed, type HashedList, hashValue, type Metadata, shortHash } from "@mcp-trust/drift";
import { instructionChanges } from "../changes/index.ts";
import { type Alternation, followAlternation } from "./alternation.ts";
import { draftOf, type EventDraft, hashOrNull } from "./event.ts";
import { followMetadata, joinEvents, type MetadataMemory } from "./metadata.ts";
import { followTools, type ToolMemory } from "./tools.ts";

/** What is remembered of the texts that a server gives to a client. */
export interface TextMemory {
  tools: ToolMemory | null;
  metadata?: MetadataMemory;
  /** Null until a live round; then its `digest` is null if the server had none. */
  instructions: { digest: string | null } | null;
  alternations?: Partial<Record<"tools" | "metadata" | "instructions", Alternation>>;
}

/** The texts that a `TextMemory` names by digest. Each is needed only if it has changed. */
export interface TextBaseline {
  list: HashedList | null;
  metadata?: Metadata | null;
  instructions: string | null;
}

/** The hashes of what one round read. */
export interface RoundHashes {
  list: HashedList | null;
  confirmingList: HashedList | null;
  metadata: Hashed<Metadata> | null;
  confirmingMetadata: Hashed<Metadata> | null;
}

export function instructionsDigest({ handshake }: Observation): string | null {
  const text = handshake?.instructions ?? null;
  return text === null ? null : hashValue(text).digest;
}

function followInstructions(known: TextMemory | null, before: string | null, observation: Observation) {
  const memory = { digest: instructionsDigest(observation) };
  const [oldHash, newHash] = [hashOrNull((known?.instructions ?? memory).digest), hashOrNull(memory.digest)];
  const hasChanged = known?.instructions && known.instructions.digest !== memory.digest;
  const facts = { oldHash, newHash, added: [], removed: [], changed: [] };
  const after = observation.handshake?.instructions ?? null;
  const event = hasChanged ? draftOf("instructions", instructionChanges(before, after), facts) : null;
  return { memory, ...followAlternation(known?.alternations?.instructions, [oldHash, newHash], event) };
}

function followDefinitions(
  known: TextMemory | null,
  baseline: HashedList | null,
  list: HashedList,
  confirming: HashedList | null,
) {
  const { memory, event } = followTools({ memory: known?.tools ?? null, baseline, list, confirming });
  const [from, to] = [shortHash((known?.tools ?? memory).digest), shortHash(memory.digest)];
  return { memory, ...followAlternation(known?.alternations?.tools, [from, to], event) };
}

function followRest(known: TextMemory | null, baseline: TextBaseline, hashes: RoundHashes) {
  const { list, confirmingList, metadata, confirmingMetadata } = hashes;
  if (!list || !metadata) return null;
  const first = { list, metadata: metadata.value };
  const { memory, event } = followMetadata({
    memory: known?.metadata,
    baseline: { list: baseline.list ?? list, metadata: baseline.metadata ?? metadata.value },
    first,
    latest:
      confirmingList && confirmingMetadata
        ? { list: confirmingList, metadata: confirmingMetadata.value }
        : first,
    digest: (confirmingMetadata ?? metadata).digest,
  });
  const from = (known?.metadata ?? memory).hash;
  return { memory, ...followAlternation(known?.alternations?.metadata, [from, memory.hash], event) };
}

/** Compares a live round's tools, metadata and instructions with the last ones. */
export function followTexts(
  known: TextMemory | null,
  baseline: TextBaseline,
  observation: Observation,
  hashes: RoundHashes,
): { memory: TextMemory; listEvent: EventDraft | null; instructionsEvent: EventDraft | null } {
  const list = observation.list?.complete ? hashes.list : null;
  const whole = observation.confirmingList?.complete
    ? { ...hashes, list }
    : { ...hashes, list, confirmingList: null, confirmingMetadata: null };
  const tools = list && followDefinitions(known, baseline.list, list, whole.confirmingList);
  const metadata = followRest(known, baseline, whole);
  const instructions = followInstructions(known, baseline.instructions, observation);
  return {
    memory: {
      tools: tools?.memory ?? known?.tools ?? null,
      metadata: metadata?.memory ?? known?.metadata,
      instructions: instructions.memory,
      alternations: {
        tools: tools ? tools.alternation : known?.alternations?.tools,
        metadata: metadata ? metadata.alternation : known?.alternations?.metadata,
        instructions: instructions.alternation,
      },
    },
    listEvent: joinEvents(tools?.event ?? null, metadata?.event ?? null),
    instructionsEvent: instructions.event,
  };
}
