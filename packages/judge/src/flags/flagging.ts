import { type HashedTool, hashValue, type Metadata, shortHash, withoutIdsAndTimes } from "@mcp-trust/drift";
import { toolLabel } from "../events/event.ts";
import { FLAG_KINDS, type FlagKind, type FlagMatch, matchFlags } from "./index.ts";

/** A match, and the definition that it was found in. */
export interface Flag extends Omit<FlagMatch, "signs"> {
  /** Null for the server's `instructions` and its capabilities. */
  tool: string | null;
  toolHash: string;
  /** The public reason, if whoever runs the index has waived it. */
  waived: string | null;
}

/** It names one definition by its hash, so it ends when that changes. */
export interface Waiver {
  kind: FlagKind;
  toolHash: string;
  reason: string;
}

export const EVIDENCE_PER_KIND = 20;

export function flagTexts(tools: readonly HashedTool[], instructions: string | null): Flag[] {
  const distinct = new Map(tools.map((tool) => [tool.digest, tool]));
  const sources = [
    ...(instructions === null ? [] : [{ ...hashValue(instructions), name: null }]),
    ...distinct.values(),
  ];
  return sources.flatMap(({ name, value, digest }) =>
    matchFlags(value).map(({ signs, ...match }) => ({
      ...match,
      tool: name === null ? null : toolLabel(name),
      toolHash: shortHash(digest),
      waived: null,
    })),
  );
}

/**
 * A match in a tool's metadata has a hash of its own, so that a waiver for the definition does not
 * cover it. Request ids and times stay out of that hash, unless they are what matched.
 */
export function flagMetadata(reads: readonly Metadata[]): Flag[] {
  const seen = new Set<string>();
  const sources = reads.flatMap(({ capabilities, tools }) => [
    { tool: null, value: { capabilities } },
    ...tools.map((value) => ({ tool: toolLabel(value.name), value })),
  ]);
  return sources.flatMap(({ tool, value }) => {
    const matches = matchFlags(value).filter(({ pointer }) => pointer !== "/name");
    if (matches.length === 0) return [];
    const words = [withoutIdsAndTimes(value), matches.map(({ matched }) => matched)];
    const toolHash = shortHash(hashValue(words).digest);
    if (seen.has(toolHash)) return [];
    seen.add(toolHash);
    return matches.map(({ signs, ...match }) => ({ ...match, tool, toolHash, waived: null }));
  });
}

/** Applies the waivers, then keeps a bounded sample of each kind, those that count first. */
export function settleFlags(flags: readonly Flag[], waivers: readonly Waiver[]): Flag[] {
  const reasons = new Map(waivers.map((waiver) => [`${waiver.kind} ${waiver.toolHash}`, waiver.reason]));
  const settled = flags.map((flag) => ({
    ...flag,
    waived: reasons.get(`${flag.kind} ${flag.toolHash}`) ?? null,
  }));
  return FLAG_KINDS.flatMap((kind) =>
    settled
      .filter((flag) => flag.kind === kind)
      .sort((a, b) => Number(a.waived !== null) - Number(b.waived !== null))
      .slice(0, EVIDENCE_PER_KIND),
  );
}

/** The kinds that cost points. */
export function raisedKinds(flags: readonly Flag[]): FlagKind[] {
  return FLAG_KINDS.filter((kind) => flags.some((flag) => flag.kind === kind && flag.waived === null));
}
