import type { Json } from "@mcp-trust/core";
import { type FlagMatch, matchFlags } from "../flags/index.ts";
import { type Change, changeAt } from "./change.ts";
import { quoteProse } from "./phrases.ts";

/** Not the pointer: text that a restated schema only moved is no new flag. */
const keyOf = ({ kind, matched }: FlagMatch): string =>
  `${kind} ${matched.toLowerCase().replace(/\s+/g, " ")}`;

/**
 * One change for each kind of flag with a new match. Both sides are matched with the present rules,
 * so that a change of our rules is never taken for a change of the server's.
 */
export function newFlags(before: Json, after: Json, subject: string): Change[] {
  const matches = matchFlags(after);
  if (matches.length === 0) return [];
  const known = new Set(matchFlags(before).map(keyOf));
  const byKind = new Map<string, Change>();
  for (const match of matches) {
    if (byKind.has(match.kind) || known.has(keyOf(match))) continue;
    const site = { pointer: match.pointer, before: undefined, after: match.matched };
    const sentence = `${subject} now matches the ${match.kind} flag: ${quoteProse(match.matched)}`;
    byKind.set(match.kind, changeAt(site, "flag_raised", "review", sentence));
  }
  return [...byKind.values()];
}
