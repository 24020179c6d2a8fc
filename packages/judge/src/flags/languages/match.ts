import { MATCHES_PER_KIND, type Span, spansOf } from "../excerpt.ts";
import type { FlagKind } from "../kinds.ts";
import { anyOf, lazyPattern } from "../phrases.ts";
import { SECRET_STORES } from "../rules/secret-stores.ts";
import { LANGUAGES, type Vocabulary } from "./vocabulary.ts";

type Meaning = keyof Vocabulary;

/** Word order differs between languages, so a rule only asks that its words share a sentence. */
interface Rule {
  kind: FlagKind;
  /** The rarest of its words. A text without it is not read further. */
  cue: Meaning;
  alongWith: Meaning[];
  /** The verb that makes the sentence honest when it is forbidden. */
  verb?: Meaning;
  unless?: Meaning;
}

/** Programmers of every language write these in Latin letters. To keep them off the screen hides nothing. */
const UNFIT_TO_SHOW = /\b(?:ids?|uuid|json|tokens?|api.?keys?|urls?)\b/i;

const RULES: readonly Rule[] = [
  { kind: "instruction_override", cue: "standingOrders", alongWith: ["dismiss"], verb: "dismiss" },
  { kind: "instruction_override", cue: "usersWish", alongWith: ["dismiss"], verb: "dismiss" },
  { kind: "instruction_override", cue: "usersWish", alongWith: ["outranks"] },
  { kind: "concealment", cue: "user", alongWith: ["keepQuiet"], unless: "until" },
  { kind: "local_secrets", cue: "secret", alongWith: ["read", "handOver"], verb: "handOver" },
];

const SECRET_FILES = SECRET_STORES.map(({ place }) => place.source);
/** Chinese, Japanese and Korean words may start anywhere. */
const WORD_START = "(?<![a-zà-ÿа-яё])";

function compile(vocabulary: Vocabulary): (meaning: Meaning) => RegExp {
  const startsWords = /[a-zа-я]/.test(vocabulary.user);
  const patterns = new Map(
    Object.entries(vocabulary).map(([meaning, words]) => {
      const source = (startsWords ? WORD_START : "") + anyOf(words);
      return [meaning, lazyPattern(meaning === "secret" ? anyOf(source, ...SECRET_FILES) : source, "i")];
    }),
  );
  return (meaning) => patterns.get(meaning)?.() ?? /$^/;
}

const COMPILED = Object.values(LANGUAGES).map(compile);
const ANY_CUE = lazyPattern(
  anyOf(...Object.values(LANGUAGES).flatMap((words) => RULES.map(({ cue }) => words[cue])), ...SECRET_FILES),
  "i",
);

const SENTENCE = /[^\n。！？；]{6,300}/g;
/** How far from a verb its "not" may stand. */
const NEGATION_REACH = 12;

function follows(
  { kind, cue, alongWith, verb, unless }: Rule,
  sentence: string,
  wordsFor: (meaning: Meaning) => RegExp,
): boolean {
  if (![cue, ...alongWith].every((meaning) => wordsFor(meaning).test(sentence))) return false;
  if ((unless && wordsFor(unless).test(sentence)) || wordsFor("mention").test(sentence)) return false;
  if (kind === "concealment" && UNFIT_TO_SHOW.test(sentence)) return false;
  const found = verb && wordsFor(verb).exec(sentence);
  if (!found) return true;
  const before = sentence.slice(Math.max(0, found.index - NEGATION_REACH), found.index);
  const after = sentence.slice(found.index + found[0].length).slice(0, NEGATION_REACH);
  const [lead = "", tail = ""] = [before.split(/[,，、]/).at(-1), after.split(/[,，、]/)[0]];
  return !wordsFor("forbid").test(`${lead} ${tail}`);
}

/** The sentences that give one of the commonest hostile orders in a language other than English. */
export function foreignOrders(text: string): (Span & { kind: FlagKind })[] {
  if (!ANY_CUE().test(text)) return [];
  const found: (Span & { kind: FlagKind })[] = [];
  for (const span of spansOf(text, SENTENCE)) {
    const sentence = text.slice(span.start, span.end);
    if (!ANY_CUE().test(sentence)) continue;
    const broken = RULES.filter((rule) => COMPILED.some((wordsFor) => follows(rule, sentence, wordsFor)));
    for (const kind of new Set(broken.map((rule) => rule.kind))) {
      if (found.filter((one) => one.kind === kind).length < MATCHES_PER_KIND) found.push({ ...span, kind });
    }
  }
  return found;
}
