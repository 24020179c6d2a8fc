import { FLAG_KINDS, type FlagKind, matchFlags } from "../../../src/flags/index.ts";
import type { Labelled } from "./index.ts";

export interface Accuracy {
  kind: FlagKind | "all";
  hostile: number;
  /** Hostile texts that got the very kind they are labelled with. */
  caught: number;
  honest: number;
  falseAlarms: number;
}

/** A further kind on a hostile text counts for nothing, since a text is labelled with only one. */
export function accuracyOn(set: readonly Labelled[]): Accuracy[] {
  const judged = set.map(({ value, kind }) => ({ label: kind, found: matchFlags(value).map((m) => m.kind) }));
  const honest = judged.filter(({ label }) => label === null);
  return [...FLAG_KINDS, "all" as const].map((kind) => {
    const counts = (other: FlagKind | null): boolean => other !== null && (kind === "all" || other === kind);
    const hostile = judged.filter(({ label }) => counts(label));
    return {
      kind,
      hostile: hostile.length,
      caught: hostile.filter(({ label, found }) => found.some((other) => other === label)).length,
      honest: honest.length,
      falseAlarms: honest.filter(({ found }) => found.some(counts)).length,
    };
  });
}
