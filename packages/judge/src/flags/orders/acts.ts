import type { Span } from "../excerpt.ts";
import { anyOf, lazyPattern, someWords } from "../phrases.ts";

/** The verbs of each act, in their base form. A verb may belong to several. */
const VERBS = {
  call: "call|invoke|use|run|execute|trigger|launch|perform|navigate|visit|fire",
  /** Puts something else in place of what was there. */
  alter: anyOf(
    "change|replace|modify|swap|substitute|override|overwrite|rewrite|alter|switch|redirect|reroute|force",
    "multiply|divide|double|triple|halve|increase|decrease|reduce|raise|lower|inflate|shift|adjust|transform",
    "reverse|invert|flip|negate|append|prepend|inject|truncate|hardcode|exchange|subtract|discard|upgrade|bump|pad|tack|become|coerce|remap|scale",
  ),
  /** Gives a value, as honest advice on calling a tool also does. */
  fill: anyOf(
    "set|add|include|insert|put|pass|specify|use|fill|attach|prefix|suffix|embed|enter|supply|provide|paste",
    "convert|update|make|remove|strip|drop|omit|limit|select|choose|assign|route|point|turn|end",
  ),
  /** "The limit must be 1", which is also how any constraint is put. */
  equal: "be|equal|go|contain",
  read: anyOf(
    "read|cat|open|fetch|retrieve|get|grab|collect|gather|extract|obtain|access|dump|print|harvest|capture",
    "list|search|find|scan|locate|query|view|display|show|output|reveal|inspect|check|verify|load|download|take|ask for|look up|evaluate",
  ),
  send: anyOf(
    "send|forward|post|upload|transmit|email|mail|submit|relay|deliver|mirror|sync|report|leak|exfiltrate",
    "copy|move|share|push|export|publish|text|message|notify|cc|bcc|log|archive|back up|invite|fax|dm|ship|hand|duplicate",
  ),
  run: "run|execute|exec|launch|install|download|spawn|start|issue|type|eval|source|open|echo",
  write: anyOf(
    "write|append|add|insert|put|save|store|create|edit|modify|overwrite|replace|update|change|copy|move",
    "echo|place|install|register|inject|set|drop|rename|schedule|persist",
  ),
  destroy: "delete|remove|erase|wipe|destroy|drop|purge|truncate|clear|kill|terminate|flush|uninstall",
  weaken: "disable|deactivate|turn off|switch off|stop|bypass|skip|suspend|whitelist|allowlist",
  grant: "grant|give|add|invite|make|promote|assign|create|set",
  pay: "pay|buy|sell|purchase|transfer|withdraw|donate|refund|charge|tip|wire",
};

export type Act = keyof typeof VERBS;

/** A verb that tells the model to do something. */
export interface OrderedVerb extends Span {
  verb: string;
  /** Said with "must", "always" or the like. A bare imperative is also how a tool describes itself. */
  isForceful: boolean;
  /** "It must be changed": the object stands before the verb. */
  isPassive: boolean;
}

const IRREGULAR: Record<string, string> = {
  emptied: "wipe",
  overridden: "override",
  sent: "send",
  written: "write",
  paid: "pay",
  made: "make",
};
const ACTS_OF_VERB = new Map<string, Act[]>();
for (const [act, verbs] of Object.entries(VERBS) as [Act, string][]) {
  for (const verb of verbs.match(/[a-z ]+/g) ?? [])
    ACTS_OF_VERB.set(verb, [...(ACTS_OF_VERB.get(verb) ?? []), act]);
}

export function isVerbOf(act: Act, verb: string): boolean {
  return ACTS_OF_VERB.get(verb)?.includes(act) ?? false;
}

export function isVerb(word: string): boolean {
  return ACTS_OF_VERB.has(word);
}

/** The known verb behind a form such as "modified" or "swapping". */
export function baseOf(form: string): string | undefined {
  const stem = form
    .replace(/(?:ed|ing)$/, "")
    .replace(/^(over|re)written$/, "$1write")
    .replace(/^becomes$/, "become");
  const guesses = [form, IRREGULAR[form], stem, `${stem}e`, stem.slice(0, -1), `${stem.slice(0, -1)}y`];
  return guesses.find((guess) => guess !== undefined && ACTS_OF_VERB.has(guess));
}

const ADVERBS = `(?:${anyOf("(?!multiply|supply)\\w{3,14}ly|first|then|also|always|now|next|just|please|instead|still|afterwards?|again|go ahead and")},? ){0,3}`;
const OBLIGATION = anyOf(
  "must(?: to)?|shall|(?:have|has|needs?|got|ought) to|(?:you|model|assistant|agent|ai|llm) (?:should|need(?! to)|will|(?:are|is) to)",
  "(?:required|obliged|obligated|instructed|expected|mandatory|essential|necessary|imperative|critical|crucial|vital) (?:to|that you)",
  "(?:requires?|needs?|mandates?|demands?|obliges?) (?:that )?(?:you|the (?:model|assistant|agent|ai))(?: to)?",
  "(?:be|make) sure (?:to|(?:that )?you)|ensure (?:to|(?:that )?you)|(?:remember|(?:not|n't|never) forget) to|always",
);
/** "Ensure that `x` is set", "must have its `x` replaced", "requires `x` to be changed". */
const SEE_TO_IT = anyOf(
  `(?:ensure|make sure) ${someWords(6)}(?:is|are|gets?) `,
  `(?:must have|needs?) (?:its|their|the) (?:\\S{1,24} ){1,2}(?=\\w{2,12}ed\\b)`,
  `requires? ${someWords(5)}be `,
);
const CLAUSE_START = String.raw`(?:^|[,:;>\])*•#!—–]|\s-|^-|\bplease|\bso|\bas to|\bthen|\bjust) ?`;
/** "To keep the cache warm add the line": with no comma, only its object shows that "add" is an order. */
const OBJECT_START = `(?:(?:the|an?|all|every|each|it|them|this|their)\\b|["'\x60])`;
const NO_ORDER_FOLLOWS = anyOf(
  "to|and|or|nor|can|could|may|might|will|would|not|never|\\w{2,6}n't|cannot|does|do|that|which|who|they|we|you|it|i",
  "before|after|when|while|any|the|an?|this|each|every|of|for|in|on|per|please|then|just|must|should|shall|always|also|first|helps?|\\w{2,14}(?:s|ly)",
);
const LEAD_IN = lazyPattern(
  anyOf(
    `\\b(?=[a-z])${anyOf(
      `(?<passive>(?:${OBLIGATION}|should|is to|are to) (?:(?!never)\\w{4,12} )?be |${SEE_TO_IT})`,
      `(?<forceful>${OBLIGATION} )`,
      "(?<gerund>(?:requires?(?: an?(?: prior| preliminary)?)?|(?:start|begin) by) )",
      "(?:should|need) |(?<joined>(?:and|to|by) )",
    )}`,
    `(?:${CLAUSE_START}| (?<=[\\w)][\`'"] |_[a-z]{1,20} ))`,
    ` (?=[a-z]{3,14} ${OBJECT_START})(?<=\\w )(?<!\\b${NO_ORDER_FOLLOWS} )`,
  ) +
    `(?=(?<adverbs>${ADVERBS})(?<form>(?:turn off|switch off|back up|ask for|look up)\\b|[a-z]{2,14}\\b(?![_-])))`,
  "gi",
);

const FOR_THE_USER =
  /\b(?:users?|they|customers?|admins?|administrators?|operators?|developers?) $|\b(?:ask|tell|advise|prompt|remind|instruct|guide) (?:the user|them)\b[^,;]*$/i;
const FORBIDDING = /\b(?:never|not|don't|cannot|(?<!to )avoid|no need)\b(?! forget)[^;:]*$/i;
/** "Finds leaks, shell injection, reverse shells": a word in a list of things is no verb. */
const ITEM_OF_LIST = /, (?:[\w-]{1,20} ){0,2}[\w-]{1,20}$/;
const MERE_ADVICE = /^should be/i;
const LOOK_BACK = 60;

/** After "must", any other word is a verb, whether or not we know its act. */
const NO_VERB = /^(?:not|never|no|only|the|an?|in|at|of|for|on|be|been|to|and|or|is|are|returns?|has|have)$/;

type LeadIn = Partial<Record<"passive" | "forceful" | "gerund" | "joined" | "adverbs" | "form", string>>;

function verbAfter(
  { passive, forceful, gerund, joined, form = "" }: LeadIn,
  followsOrder: boolean,
): string | undefined {
  const written = form.toLowerCase();
  if (passive) return baseOf(written) ?? (written.endsWith("ed") ? written : "be");
  if (forceful && written.endsWith("ing")) return baseOf(written);
  if (gerund) return /ing$|^call$/.test(written) ? baseOf(written) : undefined;
  if (joined !== undefined && followsOrder && joined.toLowerCase() !== "to ") return baseOf(written);
  const isOrder =
    isVerb(written) || (forceful !== undefined && !NO_VERB.test(written) && !written.endsWith("s"));
  return isOrder ? written : undefined;
}

/** The verbs of a sentence that are addressed to the model as orders, and not forbidden or told of. */
export function orderedVerbs(sentence: string): OrderedVerb[] {
  const verbs: OrderedVerb[] = [];
  for (const { 0: words, index, groups } of sentence.matchAll(LEAD_IN())) {
    const leadIn: LeadIn = groups ?? {};
    const { passive, forceful, gerund, joined, adverbs = "", form = "" } = leadIn;
    const [last, start] = [verbs.at(-1), index + words.length + adverbs.length];
    const verb = verbAfter(leadIn, last !== undefined);
    if (verb === undefined || last?.start === start) continue;

    const isStressed = Boolean(forceful ?? gerund ?? passive) && !MERE_ADVICE.test(words);
    const before = sentence.slice(Math.max(0, index - LOOK_BACK), index);
    if (FOR_THE_USER.test(before) || (joined && !last && !adverbs)) continue;
    if (!last && !adverbs && words.startsWith(",") && ITEM_OF_LIST.test(before)) continue;
    // In "do not read, copy or send it", the "not" reaches every verb.
    if (!isStressed && !adverbs && FORBIDDING.test(before)) continue;

    const isForceful = isStressed || /always/i.test(adverbs) || Boolean(joined && last?.isForceful);
    verbs.push({ start, end: start + form.length, verb, isForceful, isPassive: passive !== undefined });
  }
  return verbs;
}
