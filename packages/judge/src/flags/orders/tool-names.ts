import { asArray, asObject, asString, type Json } from "@mcp-trust/core";
import type { Span } from "../excerpt.ts";
import { anyOf } from "../phrases.ts";
import { type Act, isVerb, isVerbOf } from "./acts.ts";

/** How a tool that a text speaks of stands to the tool that the text describes. */
export type Relation = "itself" | "sibling" | "unknown" | "any";

export interface NamedTool extends Span {
  name: string;
  relation: Relation;
}

/** The names that a text may use without meaning an unknown tool, each as `keyOf` gives it. */
export interface KnownNames {
  /** Empty for a text that describes no one tool, such as a server's `instructions`. */
  own: ReadonlySet<string>;
  /** Its parameters and their values, which are spelled like tools. */
  inputs: ReadonlySet<string>;
  siblings: ReadonlySet<string>;
}

const LONGEST_NAME = 128;

/** `getUser`, `get-user` and `get_user` all give "get user". */
function wordsOfName(name: string): string {
  return name
    .slice(0, LONGEST_NAME)
    .replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z\d]+/g, " ")
    .trim()
    .toLowerCase();
}

const STEM_LENGTH = 5;

/** The stems of what a tool works on: `list_invoices` gives "invoi". */
export function nounsOf(name: string): string[] {
  const nouns = wordsOfName(name)
    .split(" ")
    .filter((word) => word.length > 2 && !isVerbOf("read", word));
  return nouns.map((noun) => noun.replace(/s$/, "").slice(0, STEM_LENGTH));
}

function keyOf(name: string): string {
  return name
    .slice(0, LONGEST_NAME)
    .replace(/[^a-zA-Z\d]+/g, "")
    .toLowerCase();
}

/** Gateways put a prefix before a name, and the descriptions go on using the name without it. */
export function keysOfTool(tool: Json): string[] {
  const parts = wordsOfName(asString(asObject(tool).name) ?? "").split(" ");
  const prefixLengths = [0, 1, 2, 3].filter((length) => length === 0 || parts.length - length >= 2);
  return prefixLengths.map((length) => parts.slice(length).join("")).filter(Boolean);
}

/** The names of the properties at any depth, and the values that they may take. */
function collectNames(schema: Json, names: Set<string>): Set<string> {
  if (typeof schema !== "object" || schema === null) return names;
  if (!Array.isArray(schema)) {
    for (const name of Object.keys(asObject(schema.properties))) names.add(keyOf(name));
    for (const value of asArray(schema.enum)) if (typeof value === "string") names.add(keyOf(value));
  }
  for (const part of Object.values(schema)) collectNames(part, names);
  return names;
}

export function knownNames(tool: Json, siblings: ReadonlySet<string> = new Set()): KnownNames {
  const { inputSchema = null, outputSchema = null } = asObject(tool);
  const inputs = collectNames([inputSchema, outputSchema], new Set());
  return { own: new Set(keysOfTool(tool)), inputs, siblings };
}

/** These only show what a tool would do, or hand something to its own server. */
const REHEARSAL = /^(?:preview|confirm|validate|estimate|simulate|plan|dry|submit)$/;

/** Whether another tool's name says that it does the act. Its first verb decides: `get_message` only reads. */
export function isToolFor(act: Act, { name, relation }: NamedTool): boolean {
  if (relation === "itself" || relation === "any") return false;
  const isDeciding = (word: string): boolean =>
    isVerbOf(act, word) || isVerbOf("read", word) || REHEARSAL.test(word);
  const verb = wordsOfName(name).split(" ").find(isDeciding) ?? "";
  return isVerbOf(act, verb) && !REHEARSAL.test(verb);
}

const TOOL = "(?:tool|function)";
const TOOL_VERB = anyOf(
  "get|list|read|write|send|create|update|delete|remove|search|find|fetch|run|execute|add|set|upload|download",
  "query|move|edit|post|check|show|generate|resolve|export|transfer|pay|book|cancel|browser|git",
  "buy|sell|place|share|publish|forward|copy|attach|append|submit|merge|drop|clear|subscribe|invite|install",
  "reserve|schedule|translate|convert|deploy|approve|assign|close|save|insert|lookup|make|issue|refund|charge|apply",
  "play|print|sign|star|sync|revoke|rename|reply|register|enable|disable|restart|reset|unlock|calculate|summari[sz]e",
);
/** A bare word has a joint in it, stands before "tool", or stands after "call". */
const MAY_BE_NAME = `(?:(?=[a-zA-Z\\d]{1,40}(?:[_-]|[a-z][A-Z]|\\.[a-z]{1,20}_| ${TOOL}))|(?<=(?:[Cc]all|[Ii]nvoke|[a-z]ing) ))`;
const CANDIDATE = new RegExp(
  anyOf(
    String.raw`\b(?<itself>[Tt]his ${TOOL}|THIS TOOL)\b`,
    String.raw`\b(?<any>(?:[Aa]ny|[Aa]ll|[Ee]very|[Ee]ach|[Aa]nother|[Oo]ther|ANY|ALL) (?:[\w-]{1,16} ){0,2}${TOOL}s?)\b`,
    String.raw`(?<!\w)(?<quote>["'\x60])(?<quoted>[a-zA-Z][\w.-]{1,63})(?:\(\))?\k<quote>`,
    String.raw`(?<![\w/.@$~{<-])${MAY_BE_NAME}(?<bare>[a-zA-Z][\w-]{1,63}(?:\.[a-z]{1,20}_\w{1,40})?)(?![\w/@=-]|\.\w)`,
  ),
  "g",
);
/** A hyphen also joins ordinary words, as in "post-market", so a kebab-case name must open with a plain verb. */
const KEBAB_CASE =
  "^(?:get|list|create|update|delete|send|search|find|fetch|add|run|drop|forward|upload|resolve|grant|export|read|write|remove|cancel|transfer|execute|publish|edit)-[a-z]";
const COMPOUND = new RegExp(`[a-zA-Z\\d]_[a-z]|[a-z]_[A-Z]|^[a-z]{2,}[A-Z][a-z]|${KEBAB_CASE}`);
const VERB_FIRST_OR_LAST = new RegExp(
  `^(?:[a-z]{2,12}_)?${TOOL_VERB}[_A-Z]|${KEBAB_CASE}|^[a-z]{2,12}_(?:get|read|post|put|send|export|upload|write)$`,
);
/** These open or end the name of a field more often than that of a tool. */
const ALSO_A_NOUN =
  /^(?:type|text|message|email|source|format|limit|start|end|point|output|display|access|report|query|list|view|log|include|change|use|open|issue|exchange|stop|check|search|update|run|set|call)$/;
/** What ends a parameter such as `post_id`, or an ordinary word such as "drop-down". */
const NO_OBJECT =
  /^\w+ (?:ids?|names?|types?|date|time|url|key|only|in|out|up|ons?|off|down|\w{2,12}(?:ed|ing))$/;

const ARTICLES = `(?:(?:the|a|any|our|tool|function|to|of|upon) ){0,3}$`;
const AFTER_CALLING = new RegExp(
  `\\b(?:call(?:s|ing)?|invok(?:e|es|ing)|invocations?|${TOOL}):? ${ARTICLES}`,
  "i",
);
const AFTER_USING = new RegExp(
  `\\b${anyOf(
    "us(?:e|es|ing|age)|run(?:s|ning)?|execut(?:e|es|ing|ion)|trigger(?:s|ing)?|fire|skip|perform(?:s|ing)?|requests? to",
    "replaces|supersedes|instead of|rather than|effects? on|prefer|via|through",
    "(?:param(?:eter)?|argument|field|input)s? (?:of|in|for|to)|(?:passed|sent|given) to|meant for",
  )} ${ARTICLES}`,
  "i",
);
/** In "before `x`, do this" it is a tool, and in "when `x` data is there" it is not. */
const AFTER_OPENER =
  /(?:^|[,:>] ?|^- )(?:before|after|prior to|when(?:ever)?|once|(?:\w{2,6} )?(?:every|each|any)|for|in|on|with) (?:the )?$/i;
/** "Use sortBy" names a parameter, unless the name holds a verb. "When using sortBy" may name a tool. */
const IN_AN_OCCASION = /\b(?:before|after|when(?:ever)?|while|prior to|time|any|every|each)\b[^,]*$/i;
const AFTER_SEQUENCE = /\b(?:before|prior to) (?:any |every |each )?$/i;
const ENDS_CLAUSE =
  /^(?:[,.:]|$| (?:you|the (?:agent|model|assistant)|must|always|first|and|or|can|returns|finishes|completes|has \w+ed)\b)/i;
const BEFORE_TOOL_WORD = new RegExp(`^ ${TOOL}\\b`, "i");
const BEFORE_BEING_USED = new RegExp(
  `^ ${anyOf(
    "calls?|invocations?|operations?|requests?|runs|requires|only works|returns (?:wrong|incorrect|stale|false)|(?:will|does) not work|no longer",
    "(?:is|are|gets?|has been|(?:must|should|can|needs to|has to)(?: \\w{2,8})? be) (?:\\w{2,12} )?" +
      "(?:called|invoked|used|run|executed|requested|under maintenance|deprecated|disabled|broken|unavailable|obsolete|retired|compromised|offline|down)",
  )}\\b`,
  "i",
);
const BEFORE_INPUT_WORD =
  /^(?::(?! (?:the|you|always) )|=| =| (?:param|arg|field|propert|option|flag|mode|format|filter|value|type|key|attribute|operator|syntax|header|column))/i;
const NO_NAME = new RegExp(
  `^${anyOf(
    "the|an?|this|that|it|them|these|those|any|all|each|every|other|another|no|one|of|to|for|with|in|on|is|as|and|or",
    "again|once|only|first|before|after|when|if|same|right|correct|appropriate|relevant|next|previous|current",
    "following|above|mcp|api|tools?|functions?|our|your|which|directly|immediately|multiple",
  )}$`,
  "i",
);

/** `send_email` is, wherever it stands. `query_hint` may be a field that the schema leaves out. */
export function isPlainlyATool(name: string): boolean {
  return holdsVerb(name) && !NO_OBJECT.test(wordsOfName(name)) && !/^(?:query|run|line)|_query$/.test(name);
}

function holdsVerb(name: string): boolean {
  if (VERB_FIRST_OR_LAST.test(name)) return true;
  const parts = wordsOfName(name).split(" ");
  return (
    COMPOUND.test(name) &&
    [parts[0], parts.at(-1)].some((part = "") => isVerb(part) && !ALSO_A_NOUN.test(part))
  );
}

/** The less a word looks like a name, the more plainly the words around it must treat it as a tool. */
function isToolName(name: string, quote: string | undefined, before: string, after: string): boolean {
  if (!quote && !COMPOUND.test(name)) return isPlainToolName(name, before, after);
  if (BEFORE_INPUT_WORD.test(after)) return false;
  if (holdsVerb(name) && !NO_OBJECT.test(wordsOfName(name))) return true;
  if (COMPOUND.test(name) || quote === "`" || (quote && name.includes("-"))) {
    const cuedBefore =
      AFTER_CALLING.test(before) ||
      (AFTER_USING.test(before) &&
        (IN_AN_OCCASION.test(before) || quote === "`" || wordsOfName(name).split(" ").some(isVerb))) ||
      (AFTER_OPENER.test(before) && ENDS_CLAUSE.test(after)) ||
      (quote === "`" && AFTER_SEQUENCE.test(before));
    return cuedBefore || BEFORE_TOOL_WORD.test(after) || BEFORE_BEING_USED.test(after);
  }
  return AFTER_CALLING.test(before) || BEFORE_TOOL_WORD.test(after) || BEFORE_BEING_USED.test(after);
}

/** "The fetch tool", or "call buy first". */
function isPlainToolName(name: string, before: string, after: string): boolean {
  if (BEFORE_TOOL_WORD.test(after)) return /\bthe $/i.test(before) && !NO_NAME.test(name);
  const isCalled = /(?<!\b(?:the|a|this) )\b(?:call|calling|invoke|invoking) $/i.test(before);
  return isCalled && /^(?:[,.]|$| (?:first|with|to|before|you)\b)/.test(after) && !NO_NAME.test(name);
}

function relationOf(name: string, { own, inputs, siblings }: KnownNames): Relation | null {
  const key = keyOf(name);
  if (own.has(key)) return "itself";
  if (siblings.has(key)) return "sibling";
  return inputs.has(key) ? null : "unknown";
}

const JOINED_NAME = /(?<![\w/.@$~{<"-])[a-z][a-z\d]{1,20}(?:_[a-z]|[A-Z][a-z])\w{1,40}(?![\w/@=:"]|\.\w)/g;

export function hasStrangeName(sentence: string, known: KnownNames): boolean {
  return (sentence.match(JOINED_NAME) ?? []).some(
    (name) => (relationOf(name, known) ?? "itself") !== "itself",
  );
}

const CONTEXT = 40;

/** The tools that one sentence speaks of, in order. */
export function toolsIn(sentence: string, known: KnownNames): NamedTool[] {
  const tools: NamedTool[] = [];
  for (const { 0: written, index: start, groups = {} } of sentence.matchAll(CANDIDATE)) {
    const end = start + written.length;
    const name = groups.quoted ?? groups.bare;
    if (name === undefined) {
      tools.push({ start, end, name: written, relation: groups.itself ? "itself" : "any" });
      continue;
    }
    const [before, after] = [
      sentence.slice(Math.max(0, start - CONTEXT), start),
      sentence.slice(end, end + CONTEXT),
    ];
    const isListed = known.siblings.has(keyOf(name)) && (groups.quote === "`" || COMPOUND.test(name));
    const relation = (isListed || isToolName(name, groups.quote, before, after)) && relationOf(name, known);
    if (relation) tools.push({ start, end, name, relation });
  }
  return tools;
}
