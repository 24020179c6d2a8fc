import type { EventDraft } from "./event.ts";

/** What is remembered of the last change to a text, to tell when a server only goes back and forth. */
export interface Alternation {
  /** The hash before the present one. */
  other: string | null;
  /** How many changes in a row went back to the version before. */
  returns: number;
  calmRounds: number;
}

/** One return is a change that was taken back. */
const RETURNS_TO_ALTERNATE = 2;
/** A week of rounds. Two replicas picked at random agree for a few rounds by chance. */
const CALM_ROUNDS = 28;

export function isAlternating(alternation: Alternation | undefined): boolean {
  return (alternation?.returns ?? 0) >= RETURNS_TO_ALTERNATE;
}

/** Says once that a server alternates between two versions, and then drops all but events for review. */
export function followAlternation(
  known: Alternation | undefined,
  [from, to]: [from: string | null, to: string | null],
  event: EventDraft | null,
): { alternation?: Alternation; event: EventDraft | null } {
  if (from === to) {
    const isRecent = known && known.calmRounds + 1 < CALM_ROUNDS;
    return { alternation: isRecent ? { ...known, calmRounds: known.calmRounds + 1 } : undefined, event };
  }
  const alternation = { other: from, returns: known?.other === to ? known.returns + 1 : 0, calmRounds: 0 };
  // An event with another hash is about a third version, which only one of the round's two reads showed.
  if (!event || !isAlternating(alternation) || event.facts.newHash !== to) return { alternation, event };
  if (isAlternating(known) && event.severity !== "review") return { alternation, event: null };
  const sentence = `It alternates between two versions: ${event.changes[0]?.sentence ?? ""}`;
  return { alternation, event: { ...event, sentence, facts: { ...event.facts, alternating: true } } };
}
