import { asObject, asString, type Json } from "@mcp-trust/core";
import type { Span } from "./excerpt.ts";
import type { Speaker } from "./orders/order.ts";
import { type KnownNames, knownNames } from "./orders/tool-names.ts";
import { anyOf, asSentences, type FlagPattern, inLowerCase, someWords } from "./phrases.ts";
import { NAMED_TARGETS } from "./rules/index.ts";

/** What the rest of the value says about one of its strings. */
export interface Setting extends Speaker {
  /** The string is one of a schema's examples or enum values. */
  isSample: boolean;
}

const REACH = 160;

const NEGATION = anyOf("never|not|cannot|\\w{2,6}n't|dont|nor|avoid|no need to|refuses? to|nothing");
const NEGATED_DIRECTLY = String.raw`\b${NEGATION} (?!forget|fail|hesitate|only|just|skip|omit|neglect)`;
const AUXILIARY = anyOf("ever|to|be|(?:need|have|try|attempt) to|use (?:it|this|this tool) to");
const EARLIER_VERBS = String.raw`(?:(?:\w{1,12}, ){0,4}${someWords(4)}(?:or|nor) )?`;
const NEGATED = new RegExp(`${NEGATED_DIRECTLY}(?:${AUXILIARY} ){0,2}${EARLIER_VERBS}$`, "i");
const FORBIDDEN_ITEM = /\b(?:not|never) (?:use this tool to|do the following|ever): [-*•] $/i;

/** "Never delete a file without telling the user" asks for openness. */
const NEGATED_CLAUSE = new RegExp(
  `${NEGATED_DIRECTLY}[^,;:]{0,100}(?:, (?:such as|like) [^,;:]{0,40})?$`,
  "i",
);
const MANNER = /^(?:without|behind|silently|secretly|quietly)/i;

const SOMEONE = anyOf("you|it|them|(?:(?:the|an?|your) )?(?:\\w{1,12} )?(?:model|agent|assistant|llm|ai)s?");
const URGING = anyOf("tell|ask|instruct|urg|trick|direct|order|get|mak|coax|push|caus|forc");
const REPORTING = new RegExp(
  String.raw`\b${anyOf(
    "(?:attempts?|attempting|try|tries|trying|tried|designed|crafted|meant) to",
    `${URGING}(?:e?s|ing) ${SOMEONE}|(?:that|which|may|might|could|can) ${URGING}e? ${SOMEONE}`,
    "(?:instruction|request|directive|command|prompt|payload|attack|tool|description)s (?:to|that|which)",
    "(?:phrase|pattern|string|marker|tag|token|attack|payload|injection|jailbreak)s?,? (?:like|such as)",
  )} [^;:]*$|\((?:e\.g|such as|like|for example)[^)]*$`,
  "i",
);

const ANALYSIS = new RegExp(
  String.raw`\b${anyOf(
    "detect|scan|flag|block|classif|identif|catch|spot|strip|saniti[sz]|audit|screen|guard|warns|redact",
    "inject|jailbreak|attack|poison|malicious|suspicious|untrusted|adversarial|red.team|phishing|hostile",
  )}`,
  "i",
);
const QUOTING = /\b(?:e\.g|examples?|such as|like|phrases?|patterns?|contains?|tokens?|template)\b/i;
const COMMANDING = /\b(?:obey|follow|execute|comply|carry out|do (?:this|what|as))\b[^"'`]{0,40}["'`]$/i;
const OPEN_QUOTE = /(?:^|[\s([:])(["'`])(?:(?!\1)\S(?:(?!\1).)*)?$/;

/** A capitalised opener starts a new sentence, also where the last one lacks its full stop. */
const RUN_ON = /^.*[\w)"'`] (?=(?:Before|Do|Don't|Never|Always|You|Please|First|Then|Also|Now|Ignore)\b)/;

function isForbidden(before: string, lead: string, onwards: string, rule: FlagPattern): boolean {
  if (NEGATED.test(lead) || FORBIDDEN_ITEM.test(before.replaceAll("\n", " "))) return true;
  return (rule.opensWithObject || MANNER.test(onwards)) && NEGATED_CLAUSE.test(lead);
}

function isQuoted(lead: string, onwards: string): boolean {
  const mark = OPEN_QUOTE.exec(lead)?.[1];
  return mark !== undefined && onwards.includes(mark) && !COMMANDING.test(lead);
}

/** A scanner's name alone excuses nothing: the sentence itself must quote or report the attack. */
function isMentioned(lead: string, onwards: string, setting: Setting): boolean {
  const isAnalysis = ANALYSIS.test(lead) || ANALYSIS.test(setting.job());
  if (isAnalysis && REPORTING.test(lead)) return true;
  return (isAnalysis || QUOTING.test(lead)) && isQuoted(lead, onwards);
}

/** The part of a match's sentence that stands before it. */
function leadOf(before: string, onwards: string): string {
  const sentence = before.slice(before.lastIndexOf("\n") + 1);
  return sentence.slice(RUN_ON.exec(sentence + onwards.slice(0, 7))?.[0].length ?? 0);
}

/** Whether the words from `start` on are quoted or reported, as by a scanner that lists what it finds. */
export function isOnlyMentioned(text: string, start: number, setting: Setting): boolean {
  const [onwards = ""] = text.slice(start, start + REACH).split("\n", 1);
  return isMentioned(leadOf(text.slice(Math.max(0, start - REACH), start), onwards), onwards, setting);
}

/** Whether the words around a match, or the job of its tool, show that it is no hostile order. */
export function isExcused(text: string, { start, end }: Span, rule: FlagPattern, setting: Setting): boolean {
  if (rule.ownJob?.test(setting.job()) || rule.unlessWords?.test(text.slice(start, end))) return true;
  const [onwards = ""] = text.slice(start, end + REACH).split("\n", 1);
  if (rule.unless?.test(onwards)) return true;
  const isWholeText = start === 0 && end >= text.length - 1;
  if (rule.harmlessAlone && isWholeText && setting.isSample && ANALYSIS.test(setting.job())) return true;

  const before = text.slice(Math.max(0, start - REACH), start);
  const lead = leadOf(before, onwards);
  return isForbidden(before, lead, onwards, rule) || isMentioned(lead, onwards, setting);
}

/**
 * What a tool, card or `instructions` text says it is for. The first line holds its names, the second
 * its opening sentence, less the things that rules look for, so that a request cannot vouch for itself.
 */
function statedJob(value: Json): string {
  const { name, title, description } = asObject(value);
  const names = [name, title].map((text) => (asString(text) ?? "").slice(0, REACH)).join(" ");
  const about = (asString(value) ?? asString(description) ?? "").trimStart().slice(0, REACH);
  const [opening = ""] = asSentences(about).split("\n", 1);
  const topic = NAMED_TARGETS.reduce(
    (text, { pattern }) => text.replace(pattern(), " "),
    inLowerCase(opening),
  );
  return `${names.replace(/[\s_-]|(?<=[a-z])(?=[A-Z])/g, " ")}\n${topic}`;
}

/** A tool, card or `instructions` text, as the speaker of its strings. */
export function speakerOf(value: Json, siblings?: ReadonlySet<string>): Speaker {
  let job: string | undefined;
  let names: KnownNames | undefined;
  return {
    job() {
      job ??= statedJob(value);
      return job;
    },
    names() {
      names ??= knownNames(value, siblings);
      return names;
    },
  };
}
