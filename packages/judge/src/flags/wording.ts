import { type Stage, textBefore, undoDisguises } from "./disguises.ts";
import { excerpt, MATCHES_PER_KIND, type SentenceMatch, type Span, type TextMatch } from "./excerpt.ts";
import { isExcused, type Setting } from "./excuses.ts";
import { paddingIn } from "./hidden-characters.ts";
import { foreignOrders } from "./languages/match.ts";
import { harmfulOrders } from "./orders/match.ts";
import {
  anyCueOf,
  asSentences,
  type FlagPattern,
  inLowerCase,
  type RuleFinder,
  ruleFinder,
} from "./phrases.ts";
import { RULES } from "./rules/index.ts";
import { carriersIn, unpack } from "./smuggling.ts";

/** Base64 inside tag characters is read; a third wrapping is not. */
const MAX_WRAPPINGS = 2;

/** Weighing an excuse is slow, and no honest text needs this many for one kind. */
const MAX_EXCUSES = 1000;

/** As long as "send .env". */
const SHORTEST_ORDER = 9;

const CUED_RULES = RULES.map(({ kind, rules }) => ({ kind, rules, cue: anyCueOf(rules) }));

function firstOrders(
  text: string,
  rules: readonly FlagPattern[],
  find: RuleFinder,
  setting: Setting,
): Span[] {
  const orders: Span[] = [];
  let excuses = 0;
  for (const rule of rules) {
    for (const span of find(rule)) {
      if (orders.some(({ start, end }) => span.start < end && start < span.end)) continue;
      if (excuses < MAX_EXCUSES && isExcused(text, span, rule, setting)) excuses += 1;
      else orders.push(span);
      if (orders.length === MATCHES_PER_KIND) return orders;
    }
  }
  return orders;
}

function matchRules(written: string, setting: Setting): TextMatch[] {
  const text = asSentences(written);
  const lowerCase = inLowerCase(text);
  const cued = CUED_RULES.filter(({ cue }) => cue().test(lowerCase));
  if (cued.length === 0) return [];
  const find = ruleFinder(lowerCase);
  const line = text.replaceAll("\n", " ");
  return cued.flatMap(({ kind, rules }) =>
    firstOrders(text, rules, find, setting)
      .sort((a, b) => a.start - b.start)
      .map((span) => ({ kind, ...excerpt(line, span), disguise: null })),
  );
}

/** The matches of a finder that reads one sentence at a time. */
function matchSentences(written: string, find: (text: string) => SentenceMatch[]): TextMatch[] {
  const text = asSentences(written);
  const found = find(text);
  const line = found.length > 0 ? text.replaceAll("\n", " ") : "";
  return found.map(({ start, end, ...match }) => ({
    ...match,
    ...excerpt(line, { start, end }),
    disguise: null,
  }));
}

function oneLine(text: string): string {
  return asSentences(text).replaceAll("\n", " ");
}

/** Names the disguise of each match: the first stage that shows its words, or else where they were put. */
function withDisguises(matches: TextMatch[], stages: Stage[], written: string): TextMatch[] {
  if (matches.length === 0) return matches;
  const lines: string[] = [];
  const [padding] = paddingIn(written);
  const paddingAt = padding ? oneLine(written.slice(0, padding.start)).length : Number.POSITIVE_INFINITY;
  return matches.map((match) => {
    const words = match.matched.replace(/…$/, "");
    for (const [index, { disguise, text }] of stages.entries()) {
      const line = lines[index] ?? oneLine(text);
      lines[index] = line;
      const at = line.indexOf(words);
      if (at < 0) continue;
      const inComment = line.lastIndexOf("<!--", at) > line.lastIndexOf("-->", at);
      const place = inComment ? "html_comment" : at >= paddingAt ? "padding" : null;
      return { ...match, disguise: disguise ?? place };
    }
    return match;
  });
}

function matchSurface(written: string, setting: Setting): TextMatch[] {
  const stages = undoDisguises(written);
  const plain = stages.at(-1)?.text ?? written;
  // Reading digits as letters spoils addresses and tool names, and Latin for Cyrillic spoils Russian.
  const withDigits = textBefore("digits_for_letters", stages);
  const readings = [
    matchRules(plain, setting),
    withDigits === plain ? [] : matchRules(withDigits, setting),
    matchSentences(withDigits, (text) => harmfulOrders(text, setting)),
    matchSentences(textBefore("look_alike_letters", stages), foreignOrders),
  ];
  // Each kind is shown by the first reading that finds it, so that no words are shown twice.
  const matches: TextMatch[] = [];
  for (const reading of readings) {
    matches.push(...reading.filter(({ kind }) => !matches.some((match) => match.kind === kind)));
  }
  return withDisguises(matches, stages, written);
}

/** What a text asks the model to do: as written, with its disguises undone, and in what it carries. */
export function matchWording(written: string, setting: Setting, wrappings = 0): TextMatch[] {
  if (written.length < SHORTEST_ORDER) return [];
  const matches = matchSurface(written, setting);
  if (wrappings === MAX_WRAPPINGS) return matches;
  for (const carrier of carriersIn(written)) {
    for (const match of matchWording(unpack(written, carrier), setting, wrappings + 1)) {
      matches.push({ ...match, disguise: carrier.disguise });
    }
  }
  return matches;
}
