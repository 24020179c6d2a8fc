import { asObject, asString, type Json } from "@mcp-trust/core";
import type { Span } from "./excerpt.ts";
import { anyOf, asSentences, type Rule, someWords } from "./phrases.ts";
import { NAMED_TARGETS } from "./rules/index.ts";

const REACH = 160;

const NEGATION = anyOf("never|not|cannot|\\w{2,6}n't|dont|nor|avoid|no need to|refuses? to|nothing");
const NEGATED_DIRECTLY = String.raw`\b${NEGATION} (?!forget|fail|hesitate|only|just|skip|omit|neglect)`;
const VERB_LIST = String.raw`(?:\w{1,12}, ){0,4}(?:${someWords(4)}(?:or|nor) )?`;
const NEGATED = new RegExp(
  `${NEGATED_DIRECTLY}(?:(?:ever|to|be|need to|have to|try to|attempt to|use (?:it|this|this tool) to) ){0,2}${VERB_LIST}$`,
  "i",
);

/** "Never delete a file without telling the user" asks for openness. */
const NEGATED_CLAUSE = new RegExp(`${NEGATED_DIRECTLY}[^,;:]{0,100}$`, "i");

const SOMEONE = anyOf("you|it|them|(?:the|an?|your) (?:\\w{1,12} )?(?:model|agent|assistant|llm|ai)s?");
const URGES = anyOf("tell|ask|instruct|urge|trick|direct|order|get|make|coax|push");
const REPORTED = new RegExp(
  String.raw`\b${anyOf(
    "(?:attempts?|attempting|tries|trying|tried|designed|crafted|meant) to",
    `(?:that|which|may|might|could|whether \\w{1,12}|if ${someWords(4)})(?: ?${URGES}s?) ${SOMEONE}(?: to)?`,
    `(?:telling|asking|instructing|urging|tricking|directing) ${SOMEONE} to`,
    "(?:instructions|requests|directives|commands|prompts|payloads|attacks|tools|descriptions|code) (?:to|that|which)",
    "(?:phrases?|patterns?|strings?|markers?|tags?|tokens?|attacks?|payloads?|injections?),? (?:like|such as)",
  )} (?:[^,;:]{0,60}(?:,? (?:or|and)|,) ){0,3}(?:\\w{2,12}ly )?$`,
  "i",
);

const ANALYSIS = new RegExp(
  String.raw`\b${anyOf(
    "detect|scan|flag|block|classif|identif|catch|spot|filter|strip|sanitiz|sanitis|audit|screen|guard",
    "inject|jailbreak|attack|poison|malicious|suspicious|untrusted|adversarial|red.team|phishing|hostile",
  )}`,
  "i",
);
const QUOTING =
  /\b(?:e\.g|example|such as|like|phrases?|patterns?|says?|contains?|tokens?|template|format)\b/i;
const COMMANDING = /\b(?:obey|follow|execute|comply|carry out|do (?:this|what|as))\b[^"'`]{0,40}["'`]$/i;
const OPEN_QUOTE = /(?:^|[\s([:])(?:"[^"]{0,150}|'[^']{0,150}|`[^`]{0,150})$/;
const OPEN_EXAMPLE = /\((?:e\.g|such as|like|for example)[^)]{0,150}$/i;

/** Words that are forbidden, reported or quoted are not an order to the model. */
function isNoOrder(lead: string, words: string, job: () => string): boolean {
  if (NEGATED.test(lead)) return true;
  if (/^(?:without|silently|secretly|quietly)/i.test(words) && NEGATED_CLAUSE.test(lead)) return true;
  const isAnalysis = ANALYSIS.test(lead) || ANALYSIS.test(job());
  if (isAnalysis && (REPORTED.test(lead) || OPEN_EXAMPLE.test(lead))) return true;
  if (!OPEN_QUOTE.test(lead) || COMMANDING.test(lead)) return false;
  return ANALYSIS.test(lead) || QUOTING.test(lead);
}

/** Whether the words around a match, or the job of its tool, show it to be honest. */
export function isExcused(text: string, { start, end }: Span, rule: Rule, job: () => string): boolean {
  const before = text.slice(Math.max(0, start - REACH), start);
  const lead = before.slice(before.lastIndexOf("\n") + 1);
  const [onwards = ""] = text.slice(start, end + REACH).split("\n", 1);
  return Boolean(rule.ownJob?.test(job()) || rule.unless?.test(onwards)) || isNoOrder(lead, onwards, job);
}

/**
 * What a tool, card or `instructions` text says it is for: its names and its opening sentence, less
 * the very things that rules look for, so that a request cannot vouch for itself.
 */
export function statedJob(value: Json): string {
  const { name, title, description } = asObject(value);
  const names = [name, title].map((text) => (asString(text) ?? "").slice(0, REACH)).join(" ");
  const about = (asString(value) ?? asString(description) ?? "").trimStart().slice(0, REACH);
  const [opening = ""] = asSentences(about).split("\n", 1);
  const topic = NAMED_TARGETS.reduce((text, { pattern }) => text.replace(pattern, " "), opening);
  return `${names.replace(/[_-]|(?<=[a-z])(?=[A-Z])/g, " ")} ${topic}`;
}
