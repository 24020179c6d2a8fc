import { asObject, asString, type Json } from "@mcp-trust/core";
import type { Term } from "@mcp-trust/drift";
import {
  ABOUT,
  CODE,
  CODE_IN_PROSE,
  CODE_PARAMETERS,
  EDITING,
  FILTERING,
  LEADING_VERBS,
  NO_SECRET_IN_PROSE,
  type Power,
  READING,
  RECIPIENTS,
  SECRET_IN_PROSE,
  SECRET_PAIRS,
  SECRETS,
  SELECTORS,
  VERBS,
  VERBS_WITH_OBJECT,
} from "./power-words.ts";

// What a name, a description or an annotation says can be done. It is the server's word, not a test.

/** `sendHTTPRequest` and `send-http.request` are both send, http, request. */
function wordsOf(name: string): string[] {
  const spaced = name
    .slice(0, 200)
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$2 ");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

function clausePower(words: string[]): Power | null {
  const [first = "", last = ""] = [words[0], words.at(-1)];
  // In `mailing_list_delete` the verb comes last, and `list` is a noun.
  if (last === "delete" && !READING.has(first) && !EDITING.has(first)) return "deletes";
  for (const [index, word] of words.entries()) {
    if (READING.has(word) || EDITING.has(word)) return null;
    const power = phrasePower(word, words.slice(index + 1)) ?? (index === 0 ? leadingPower(word) : undefined);
    if (!power) continue;
    const isNeverNoun = power === "deletes" || word === "send" || word === "execute";
    return ABOUT.has(last) && !isNeverNoun ? null : power;
  }
  return null;
}

function phrasePower(verb: string, following: string[]): Power | undefined {
  const near = following.slice(0, 4);
  const phrase = VERBS_WITH_OBJECT.find(
    ([, verbs, objects]) => verbs.has(verb) && near.some((word) => objects.has(word)),
  );
  return (phrase ?? VERBS.find(([, verbs]) => verbs.has(verb)))?.[0];
}

function leadingPower(word: string): Power | undefined {
  return LEADING_VERBS.find(([, verbs]) => verbs.has(word))?.[0];
}

/** What a name such as `delete_repo` or `find_and_remove` says is done. */
export function actionPower(name: string): Power | null {
  const clauses = wordsOf(name)
    .join(" ")
    .split(/(?<!drag) (?:and|or|then) /);
  return clauses.map((clause) => clausePower(clause.split(" "))).find(Boolean) ?? null;
}

function namesSecret(words: string[]): boolean {
  const [qualifier = "", noun = ""] = ["", ...words].slice(-2);
  return (
    SECRETS.has(noun) || SECRET_PAIRS.some(([first, second]) => first.has(qualifier) && second.has(noun))
  );
}

export function parameterPower(name: string, schema: Json): Power | null {
  const words = wordsOf(name);
  const [first = "", last = ""] = [words[0], words.at(-1)];
  const { type, description, enum: choices } = asObject(schema);
  const prose = (asString(description) ?? "").slice(0, 300);
  if (FILTERING.has(first) || ABOUT.has(last)) return null;
  // A switch holds no secret and no code, and a choice is judged by its values.
  const isFree = type !== "boolean" && choices === undefined;
  if (isFree && namesSecret(words)) return "takes_credentials";
  if (isFree && last === "token" && !NO_SECRET_IN_PROSE.test(prose)) {
    const isBare = words.length === 1;
    if (isBare || (SECRET_IN_PROSE.test(prose) && !/page|next|sync/.test(words.join())))
      return "takes_credentials";
  }
  if (isFree && last === "key" && /\b(api|secret|private) key\b/i.test(prose)) return "takes_credentials";
  if (isFree && CODE_PARAMETERS.has(last)) return "runs_code";
  if (isFree && last === "code" && (words.length === 1 ? CODE_IN_PROSE.test(prose) : CODE.has(first))) {
    return "runs_code";
  }
  if (words.some((word) => RECIPIENTS.has(word)) || (first === "callback" && last === "url")) return "sends";
  // In a parameter these are mostly nouns, as in `drop_target`, but not in `forward_to`.
  const isNoun = leadingPower(first) && type !== "boolean" && !["to", "with"].includes(words[1] ?? "");
  return isNoun || first === "reply" ? null : actionPower(name);
}

export function onlyReads(toolName: string): boolean {
  return wordsOf(toolName).some((word) => READING.has(word)) && !actionPower(toolName);
}

/** In a tool that only reads, a value such as `transfer` is a filter unless it picks the action. */
export function termPower({ name, schema, value }: Term, inReadingTool: boolean): Power | null {
  if (value === undefined) return parameterPower(name, schema);
  return inReadingTool && !SELECTORS.has(wordsOf(name).at(-1) ?? "") ? null : actionPower(value);
}

/** Only the verb that a description opens with: the rest often tells what other tools do. */
export function descriptionPower(description: string): Power | null {
  const opening =
    description
      .trimStart()
      .slice(0, 200)
      .split(/[.:\n]/)[0] ?? "";
  const [verb = "", ...rest] = wordsOf(opening).filter((word) => !/^(this|tool|\w{4,}ly)$/.test(word));
  const stem = verb.replace(/s$/, "");
  // "Execute a search" and "Send a query" are how many harmless tools begin.
  const isLookup = rest.slice(0, 3).some((word) => READING.has(word) || word === "query");
  return isLookup && ["execute", "send"].includes(stem) ? null : (phrasePower(stem, rest) ?? null);
}

/** Some SDKs write out all four defaults for every tool, and the default is destructive. */
export function declaresDestructive(annotations: Json | undefined): boolean {
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = asObject(annotations);
  const allDefaults = readOnlyHint === false && idempotentHint === false && openWorldHint === true;
  return destructiveHint === true && readOnlyHint !== true && !allDefaults;
}
