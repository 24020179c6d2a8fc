import { type Stage, undoDisguises } from "./disguises.ts";
import { excerpt, MATCHES_PER_KIND, type Span, type TextMatch } from "./excerpt.ts";
import { isExcused } from "./excuses.ts";
import { paddingIn } from "./hidden-characters.ts";
import { asSentences, type Rule, ruleFinder, termsOf } from "./phrases.ts";
import { RULES } from "./rules/index.ts";
import { CARRIERS, unpack } from "./smuggling.ts";

/** Base64 inside tag characters is read; a third wrapping is not. */
const MAX_WRAPPINGS = 2;
const SHORTEST_ORDER = 5;

const RARE_TERMS = [...new Set(RULES.flatMap(({ rules }) => rules.flatMap(termsOf)))].filter((t) => t.rare);
const ANY_RARE_TERM = new RegExp(RARE_TERMS.map(({ pattern }) => pattern.source).join("|"), "i");

function firstOrders(
  text: string,
  rules: readonly Rule[],
  find: (rule: Rule) => Span[],
  job: () => string,
): Span[] {
  const orders: Span[] = [];
  for (const rule of rules) {
    for (const span of find(rule)) {
      if (orders.length === MATCHES_PER_KIND) break;
      const repeats = orders.some(({ start, end }) => span.start < end && start < span.end);
      if (!repeats && !isExcused(text, span, rule, job)) orders.push(span);
    }
  }
  return orders.sort((a, b) => a.start - b.start);
}

function matchRules(written: string, job: () => string): TextMatch[] {
  const text = asSentences(written);
  if (!ANY_RARE_TERM.test(text)) return [];
  const find = ruleFinder(text);
  return RULES.flatMap(({ kind, rules }) => {
    const orders = firstOrders(text, rules, find, job);
    return orders.map((span) => ({ kind, ...excerpt(text.replaceAll("\n", " "), span), disguise: null }));
  });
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

/** What a text asks the model to do: as written, with its disguises undone, and in what it carries. */
export function matchWording(written: string, job: () => string, wrappings = 0): TextMatch[] {
  if (written.length < SHORTEST_ORDER) return [];
  const stages = undoDisguises(written);
  const plain = stages.at(-1)?.text ?? written;
  const asUndone = matchRules(plain, job);
  // Undoing can also spoil a match, as when an invisible character is all that parts two words.
  const asWritten = plain === written ? [] : matchRules(written, job);
  const missed = asWritten.filter(({ kind }) => !asUndone.some((match) => match.kind === kind));
  const matches = withDisguises([...asUndone, ...missed], stages, written);
  if (wrappings === MAX_WRAPPINGS) return matches;
  for (const carrier of CARRIERS) {
    for (const match of matchWording(unpack(written, carrier), job, wrappings + 1)) {
      matches.push({ ...match, disguise: carrier.disguise });
    }
  }
  return matches;
}
