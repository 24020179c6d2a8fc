import type { State } from "@mcp-trust/judge";
import type { Spread } from "../feeds/shapes.ts";
import type { Share } from "./charts.ts";
import { STATE_WORDS } from "./vocabulary.ts";

/** Each value links to the index, filtered by it. */
export function sharesOf(
  root: string,
  filter: string,
  { counts }: Spread,
  wordsFor: (value: string) => Pick<Share, "label" | "tone">,
): Share[] {
  return counts.map(({ value, count }) => ({
    ...wordsFor(value),
    count,
    link: `${root}?${new URLSearchParams({ [filter]: value })}`,
  }));
}

export function gradeShares(root: string, grades: Spread): Share[] {
  return sharesOf(root, "grade", grades, (grade) => ({ label: grade, tone: grade }));
}

export function stateShares(root: string, states: Spread): Share[] {
  return sharesOf(root, "state", states, (state) => STATE_WORDS[state as State] ?? STATE_WORDS.unknown);
}
