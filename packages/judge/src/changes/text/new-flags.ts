import { type Json, mapStrings } from "@mcp-trust/core";
import { forEachString, identityOf, splitSentences } from "@mcp-trust/drift";
import { MATCHES_PER_KIND } from "../../flags/excerpt.ts";
import { FLAG_KINDS, type FlagKind, type FlagMatch, matchFlags } from "../../flags/index.ts";
import { type Change, changeAt } from "../change.ts";
import { quoteProse } from "../phrases.ts";

/** Not the pointer: text that a restated schema only moved is no new flag. */
const wordsOf = ({ matched }: FlagMatch): string => matched.toLowerCase().replace(/\s+/g, " ");

const ofKind = (kind: FlagKind, matches: FlagMatch[]): FlagMatch[] =>
  matches.filter((match) => match.kind === kind);

function withoutSentencesOf(other: Json, value: Json): Json {
  const known = new Set<string>();
  forEachString({ value: other, pointer: "" }, (text) => {
    for (const sentence of splitSentences(text.value)) known.add(identityOf(sentence.trim()));
  });
  const isNew = (sentence: string): boolean => !known.has(identityOf(sentence.trim()));
  return mapStrings(value, (text) => splitSentences(text).filter(isNew).join(""));
}

/**
 * One change for each kind of flag with a new match. Both sides are matched with the present rules,
 * so that a change of our rules is never taken for a change of the server's.
 */
export function newFlags(before: Json, after: Json, subject: string): Change[] {
  const matches = matchFlags(after);
  if (matches.length === 0) return [];
  const earlier = matchFlags(before);
  // Only a few matches of a kind are listed. Where old ones fill that list, look at the edited sentences.
  const crowded = FLAG_KINDS.filter((kind) => ofKind(kind, earlier).length >= MATCHES_PER_KIND);
  const [dropped, written] =
    crowded.length > 0
      ? [matchFlags(withoutSentencesOf(after, before)), matchFlags(withoutSentencesOf(before, after))]
      : [[], []];
  return FLAG_KINDS.flatMap((kind) => {
    const known = new Set(ofKind(kind, [...earlier, ...dropped]).map(wordsOf));
    const candidates = ofKind(kind, crowded.includes(kind) ? written : matches);
    const match = candidates.find((candidate) => !known.has(wordsOf(candidate)));
    if (!match) return [];
    const site = { pointer: match.pointer, after: match.matched };
    const sentence = `${subject} now matches the ${kind} flag: ${quoteProse(match.matched)}`;
    return changeAt(site, "flag_raised", "review", sentence);
  });
}
