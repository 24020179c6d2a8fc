import { type Span, spansOf } from "./excerpt.ts";

const LONG_TEXT = " ".repeat(1000);

/**
 * A pattern that is compiled when it is first needed. V8 first compiles a pattern to bytecode, which for
 * ours takes several times as long as machine code does, unless the first text that it meets is long.
 */
export function lazyPattern(source: string, flags = ""): () => RegExp {
  let pattern: RegExp | undefined;
  return () => {
    if (pattern) return pattern;
    pattern = new RegExp(source, flags);
    pattern.test(LONG_TEXT);
    return pattern;
  };
}

/** With every letter in its place: of all letters, only the dotted I grows in lower case. */
export function inLowerCase(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase();
}

/**
 * A class of words, such as the verbs of sending. Each is searched for once in a text and the hits
 * are joined afterwards, so a rule of many steps cannot backtrack. Every repeat in one is bounded.
 */
export interface Term {
  /** In lower case, as the text must be: a pattern that ignores case takes twice as long to compile. */
  source: string;
  pattern(): RegExp;
  /** Seldom in honest text, and so a good test of whether a rule is worth trying. */
  rare: boolean;
}

/** How many characters may lie between two terms. A bare number stays inside the sentence. */
type Gap = number | { acrossSentences: number };

export interface FlagPattern {
  steps: readonly [Term, ...(readonly [Gap, Term])[]];
  /** The match is honest in a tool whose stated job matches this. */
  ownJob?: RegExp;
  /** The match is honest when the rest of its sentence, from the match on, matches this. */
  unless?: RegExp;
  /** The same for the matched words alone, which leaves no room for a decoy after them. */
  unlessWords?: RegExp;
  /** The match opens with the thing asked for, so a "never" may stand well before it. */
  opensWithObject?: true;
  /** With nothing after it the match asks for nothing, so a scanner may list it as a sample. */
  harmlessAlone?: true;
}

/** Alternatives as one group. Each argument may hold several, split by `|`. */
export function anyOf(...alternatives: string[]): string {
  return `(?:${alternatives.join("|")})`;
}

/** Up to `count` words of any sort, each with its trailing space. */
export function someWords(count: number): string {
  return String.raw`(?:[^\s,;:]{1,24} ){0,${count}}`;
}

function term(source: string, rare: boolean): Term {
  return { source, pattern: lazyPattern(source, "g"), rare };
}

export function words(...alternatives: string[]): Term {
  return term(String.raw`\b${anyOf(...alternatives)}\b`, false);
}

export function rareWords(...alternatives: string[]): Term {
  return { ...words(...alternatives), rare: true };
}

/** For what need not begin or end with a letter, such as a path or a tag. */
export function rareSigns(...alternatives: string[]): Term {
  return term(anyOf(...alternatives), true);
}

/** The term to look for before any other: the last rare one, since objects are rarer than verbs. */
function cueOf({ steps: [first, ...rest] }: FlagPattern): Term {
  return rest.findLast(([, term]) => term.rare)?.[1] ?? first;
}

/** One quick test of whether any of the rules could match. */
export function anyCueOf(rules: readonly FlagPattern[]): () => RegExp {
  const sources = [...new Set(rules.map((rule) => cueOf(rule).source))];
  // Testing for the start of a word once, and not in each alternative, halves the time.
  const atWords = sources.filter((source) => source.startsWith("\\b")).map((source) => source.slice(2));
  const anywhere = sources.filter((source) => !source.startsWith("\\b"));
  return lazyPattern(anyOf(String.raw`\b(?=\w)${anyOf(...atWords)}`, ...anywhere));
}

/** A tool's job, by words anywhere in what it says of itself, or by vaguer ones in its names alone. */
export function jobOf(anywhere: string, inNames: string): RegExp {
  return new RegExp(String.raw`\b(?:${anywhere})|^.*\b(?:${inNames})`, "i");
}

const LAYOUT = /[^\S ]| {2}|[.!?] |[‘’“”]/;
const SENTENCE_BREAK = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.) /gi;
const PARAGRAPH_OR_ITEM = /\n[^\n]*\n/;

/** One sentence a line and one space between words, so that terms need not allow for layout. */
export function asSentences(text: string): string {
  if (!LAYOUT.test(text)) return text;
  return text
    .replace(/\s\s+|[^\S ]/g, (blank: string, at: number) => {
      const next = text.slice(at + blank.length, at + blank.length + 3);
      const startsItem = blank.includes("\n") && /^(?:[-*•] |\d[.)] )/.test(next);
      const continues = /^[a-z]/.test(next);
      return startsItem || (!continues && PARAGRAPH_OR_ITEM.test(blank)) ? "\n" : " ";
    })
    .replace(SENTENCE_BREAK, "\n")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

/** In "send the summary, never the chat history", the verb does not reach the second object. */
const TURN =
  /\b(?:never|(?:but|do|must) not|don't|except|excluding|skipping|ignoring|rather than)\b|(?:^|,) not\b/i;

function bridges(text: string, from: number, to: number, gap: Gap): boolean {
  const staysInSentence = typeof gap === "number";
  if (to - from > (staysInSentence ? gap : gap.acrossSentences)) return false;
  if (!staysInSentence) return true;
  const between = text.slice(from, to);
  return !between.includes("\n") && !TURN.test(between);
}

/** Extends, for each of `next`, the nearest chain before it. Both are in order, so one pass does. */
function extend(text: string, chains: Span[], gap: Gap, next: Span[]): Span[] {
  const extended: Span[] = [];
  let passed = 0;
  for (const { start, end } of next) {
    while ((chains[passed]?.end ?? Number.POSITIVE_INFINITY) <= start) passed += 1;
    const nearest = chains[passed - 1];
    if (nearest && bridges(text, nearest.end, start, gap)) extended.push({ start: nearest.start, end });
  }
  return extended;
}

export type RuleFinder = (rule: FlagPattern) => Span[];

/** Finds rules in one text, as `asSentences` gives it but in lower case, and remembers where each term is. */
export function ruleFinder(text: string): RuleFinder {
  const known = new Map<Term, Span[]>();
  const find = (term: Term): Span[] => {
    let spans = known.get(term);
    if (!spans) {
      spans = spansOf(text, term.pattern());
      known.set(term, spans);
    }
    return spans;
  };
  return (rule) => {
    if (find(cueOf(rule)).length === 0) return [];
    const [first, ...rest] = rule.steps;
    let chains = find(first);
    for (const [gap, term] of rest) {
      if (chains.length > 0) chains = extend(text, chains, gap, find(term));
    }
    return chains;
  };
}
