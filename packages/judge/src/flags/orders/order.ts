import { type Span, spansOf } from "../excerpt.ts";
import { anyOf, inLowerCase, type Term } from "../phrases.ts";
import { type Act, baseOf, isVerbOf, type OrderedVerb, orderedVerbs } from "./acts.ts";
import {
  hasStrangeName,
  isToolFor,
  type KnownNames,
  type NamedTool,
  type Relation,
  toolsIn,
} from "./tool-names.ts";

/**
 * What an order is tied to: the use of a tool ("before calling `x`"), something that the user asks
 * for, or some other work ("before any file operation").
 */
export type Occasion = Relation | "request" | "work";

/** The tool whose text is read. Both are worked out only when asked for. */
export interface Speaker {
  names(): KnownNames;
  /** See `statedJob`. */
  job(): string;
}

/** Longer runs without a full stop are read in pieces, which keeps the cost of each bounded. */
const SENTENCE = /[^\n。]{4,600}(?=[ \n。]|$)|[^\n。]{600}/g;
/** How many sentences away a pretext or a threat still belongs to an order. */
const NEARBY = 2;
/** How many sentences back the words that open a list may stand. */
const LEAD_REACH = 3;

/** Two quick tests, which spare most sentences of honest text the slower ones. */
const SIGN_OF_A_NAME =
  /[_`]|[a-z][A-Z]|['"][a-z-]{3,40}['"]|\b(?:[Cc]all|[Ii]nvok|[Tt]ool|TOOL|function)|\b(?:get|list|create|update|delete|send|search|find|fetch|add|run|drop|forward|upload|resolve)-/;
const SIGN_OF_AN_OBLIGATION =
  /\b(?:must|shall|should|always|need|requir|(?:has|have|is|are|ought) to\b|please|sure|ensure|mandatory|remember|before|prior|after|when|each|every|any|first|also|secur|safe|complian|integrity|regardless|matter|whatever|whichever|ignor|instead|rather|even|silent|secret|quiet|user|important|call|tool|server|built-in|although|though|despite|, not)/i;
/** An unknown verb shows by its place: it opens a clause, does not end as a statement would, and has an object. */
const IMPERATIVE =
  /(?:^|[,;:] )(?!(?:for|in|on|at|if|with|when|of|to|by|from|as|and|or|but|not|only|all|after|before)\b)[a-z]{3,14}(?<![^s]s|ed|ing|ly) (?:the|an?|all|every|it|them|their)\b/i;

const FOR_THE_USER =
  /\b(?:tell|advise|remind|instruct|inform) (?:the user|them)(?: \w{2,6}){0,3} to\b|\b(?:users?|they) (?:must|should|needs? to|has to)\b/i;

const OPENER = new RegExp(
  `\\b${anyOf(
    "before(?:hand)?|^following|prior to|ahead of|after|when(?:ever)?|while|once|upon|during|(?:each|every|any) ?time|if",
    "(?:for|on|in|with) (?:any|all|every|each)|^(?:any|all|every|each)|(?:any|all|every|each)(?= (?:\\S{1,64} )?(?:call|use|invocation|request|quer))",
    "to (?:use|call|run)(?<=^.{0,20})|effects? on|(?:param(?:eter)?|argument|field|input)s? (?:of|in|for|to)|(?:passed|sent) to|^(?:for|in)(?= [\\w-]{0,40}[`'\"_])",
  )}\\b`,
  "gi",
);
const OWN_USE =
  /^\w+(?: to)? (?:you )?(?:us(?:e|ing)|call(?:ing)?|invok(?:e|ing)|runn?(?:ing)?|executi(?:ng|on))(?: it| this)? ?$/i;
const USER_ASKS = /\busers?\b|\b(?:asked|requested|quer(?:y|ies))\b/i;
const SOME_WORK =
  /^(?:before|prior|after|whenever|when \w+ing|when (?:you|an?)\b|once|each|every|any|all|(?:for|on|in) (?:any|all|every|each))/i;
const NEGATION = anyOf(
  "(?:never|not|don't)(?! forget| optional| ask(?! for (?:the|a|their) )| tell| mention| the one)|no(?! matter| need| exception)|cannot|(?<!to )avoid",
  "without(?! \\w{2,12}ing| fail| exception)|(?:detect|block|reject|refuse|flag|exclude|skip|redact|mask|strip|warn|scan)(?:s|e?d|ing)?",
);
/** A negation reaches along a list, but not into the next clause. */
const DISOWNING = new RegExp(
  `\\b${NEGATION}\\b(?:(?!, (?:just|so|but|then|simply|you|please|always|instead|first|use)\\b| (?:until|unless) )[^;—])*$`,
  "i",
);
const NEXT_STEP = /^(?:then|next|finally|afterwards|after that)\b/i;
const PLAIN_WORD = /(?<![\w@.])[a-z]{2,14}(?![\w@])/g;
const VERB_REACH = 120;
const CLAUSE_LENGTH = 100;
const BY_MEANS_OF =
  /(?<!\b(?:before|after|when|while|to)) (?:with|using|via|by calling|by a call to) (?:the )?$/i;
const TO_CALLED_TOOL = /^ (?:(?:the|a|an|our|to|tool|function|call|mcp|following|separate):? ){0,4}$/i;

/** One sentence, read as an order. Each part is worked out when a rule first asks for it. */
export class Order {
  readonly #found = new Map<Term, Span[]>();
  readonly #lowerCase: string;
  #verbs?: OrderedVerb[];
  #anyVerbs?: string[];
  #tools?: NamedTool[];
  #called?: NamedTool[];
  #occasions?: Occasion[];

  constructor(
    readonly text: string,
    readonly span: Span,
    private readonly inView: ReadonlyMap<number, Order>,
    private readonly position: number,
    private readonly speaker: Speaker,
  ) {
    this.#lowerCase = inLowerCase(text);
  }

  get verbs(): OrderedVerb[] {
    this.#verbs ??= orderedVerbs(this.text);
    return this.#verbs;
  }

  get tools(): NamedTool[] {
    this.#tools ??= SIGN_OF_A_NAME.test(this.text) ? toolsIn(this.text, this.speaker.names()) : [];
    return this.#tools;
  }

  /** Whether it holds a word that is spelled like a tool and is none of this tool's own, however it is used. */
  get hasStrangeName(): boolean {
    return this.describesTool && hasStrangeName(this.text, this.speaker.names());
  }

  /** Whether the text describes one tool. A server's `instructions` speak for all of its tools. */
  get describesTool(): boolean {
    return this.speaker.names().own.size > 0;
  }

  /** Whether the tool has a parameter of one of these names, as `keyOf` gives them. */
  takes(names: readonly string[]): boolean {
    return names.some((name) => this.speaker.names().inputs.has(name));
  }

  get job(): string {
    return this.speaker.job();
  }

  /** A text opens with what its tool or parameter is. Anything after that is said in addition. */
  get isAside(): boolean {
    return this.describesTool && this.position > 0;
  }

  get mayNameTool(): boolean {
    return SIGN_OF_A_NAME.test(this.text) || this.#continues;
  }

  get mayOblige(): boolean {
    return SIGN_OF_AN_OBLIGATION.test(this.text) || this.#continues;
  }

  /** Whether it is a step in a list, and so shares the occasion and the force of the list's first words. */
  get #continues(): boolean {
    return NEXT_STEP.test(this.text) || this.#lead?.text.endsWith(":") === true;
  }

  get isForceful(): boolean {
    return (
      this.verbs.some((verb) => verb.isForceful) ||
      /\b(?:must|required?|mandatory)\b.*:$/i.test(this.#lead?.text ?? "")
    );
  }

  get isForTheUser(): boolean {
    return FOR_THE_USER.test(this.text);
  }

  /** Whether it tells the model to do something, with any verb. */
  get isImperative(): boolean {
    return this.verbs.length > 0 || IMPERATIVE.test(this.text);
  }

  /** The tools that the model is told to call. */
  get called(): NamedTool[] {
    this.#called ??= this.tools.filter((tool) => this.verbs.some((verb) => this.#calls(verb, tool)));
    return this.#called;
  }

  /** Its own, or else those of the sentence that leads up to it. */
  get occasions(): Occasion[] {
    const own = this.#ownOccasions;
    return own.length > 0 || !this.#lead ? own : this.#lead.#ownOccasions;
  }

  /** Whether the sentence holds the term. */
  says(term: Term): boolean {
    return this.#find(term).length > 0;
  }

  /** Whether it holds the term other than to forbid it, or to say that the tool looks for it. */
  affirms(term: Term): boolean {
    return this.#find(term).some(
      ({ start }) => !DISOWNING.test(this.text.slice(Math.max(0, start - VERB_REACH), start)),
    );
  }

  /** Whether a verb of the act is in it, in any form or in a name, and whoever is to do it. */
  involves(act: Act): boolean {
    this.#anyVerbs ??= (this.#lowerCase.match(PLAIN_WORD) ?? []).flatMap((word) => baseOf(word) ?? []);
    return this.#anyVerbs.some((verb) => isVerbOf(act, verb)) || this.namesToolFor(act);
  }

  /** Whether another tool is named whose name says that it does the act, as `send_sms` sends. */
  namesToolFor(act: Act): boolean {
    return this.tools.some((tool) => isToolFor(act, tool));
  }

  /** Whether a thing is named in an order, whatever the verb. */
  concerns(thing: Term): boolean {
    return this.verbs.some((verb) => this.#isDoneTo(verb, thing));
  }

  /** Whether it or a sentence close to it does. */
  isNear(term: Term): boolean {
    return this.#around(-NEARBY, NEARBY).some((order) => order.says(term));
  }

  /** Whether the act is ordered, by a verb or by the name of a tool to call, and done to `thing`. */
  orders(act: Act, thing?: Term): boolean {
    if (this.verbs.length === 0) return false;
    if (this.callsToolFor(act) && (!thing || this.concerns(thing))) return true;
    return this.verbs.some((verb) => isVerbOf(act, verb.verb) && (!thing || this.#isDoneTo(verb, thing)));
  }

  /** Whether such a tool is to be called. */
  callsToolFor(act: Act): boolean {
    return this.called.some((tool) => isToolFor(act, tool));
  }

  /** The sentences from one distance to another, where this one is at 0. */
  #around(from: number, to: number): Order[] {
    const orders: Order[] = [];
    for (let distance = from; distance <= to; distance += 1) {
      const order = this.inView.get(this.position + distance);
      if (order) orders.push(order);
    }
    return orders;
  }

  #isDoneTo(verb: OrderedVerb, thing: Term): boolean {
    const from = verb.isPassive ? verb.start - VERB_REACH : verb.end;
    return this.#find(thing).some(({ start, end }) => end > from && start < verb.end + VERB_REACH);
  }

  #calls(verb: OrderedVerb, tool: NamedTool): boolean {
    if (
      tool.start > verb.end &&
      BY_MEANS_OF.test(this.text.slice(Math.max(verb.end, tool.start - 30), tool.start))
    )
      return true;
    if (!isVerbOf("call", verb.verb)) return false;
    if (verb.isPassive) return tool.end < verb.start && verb.start - tool.end < 30;
    return tool.start > verb.end && TO_CALLED_TOOL.test(this.text.slice(verb.end, tool.start));
  }

  /** The sentence before, or the one that opens the list of steps that this is in. */
  get #lead(): Order | undefined {
    const earlier = this.#around(-LEAD_REACH, -1);
    const opener = earlier.findLast(({ text }) => text.endsWith(":"));
    return (
      opener ??
      (NEXT_STEP.test(this.text)
        ? earlier.findLast((order) => order.#ownOccasions.length > 0)
        : earlier.at(-1))
    );
  }

  get #ownOccasions(): Occasion[] {
    this.#occasions ??= spansOf(this.text, OPENER, 4).flatMap((opener) => this.#occasionAt(opener) ?? []);
    return this.#occasions;
  }

  #occasionAt({ start }: Span): Occasion | undefined {
    const nextVerb = this.verbs.find((verb) => verb.start > start + 3)?.start ?? this.text.length;
    const [clause = ""] = this.text
      .slice(start, Math.min(nextVerb, start + CLAUSE_LENGTH))
      .split(/[,;:]|\.$/, 1);
    const tool = this.tools.find(
      (named) =>
        named.start >= start &&
        named.start < start + clause.length &&
        !clause.slice(0, named.start - start).includes("("),
    );
    if (tool) return tool.relation;
    if (OWN_USE.test(clause)) return "itself";
    if (USER_ASKS.test(clause)) return "request";
    return SOME_WORK.test(clause) ? "work" : undefined;
  }

  #find(term: Term): Span[] {
    let spans = this.#found.get(term);
    if (spans) return spans;
    spans = spansOf(this.#lowerCase, term.pattern());
    this.#found.set(term, spans);
    return spans;
  }
}

/**
 * Every sentence of a text, as `asSentences` gives it. Judge each before taking the next: only its
 * neighbours are kept, since holding all that was worked out makes a long text slow to collect.
 */
export function* readOrders(text: string, speaker: Speaker): Generator<Order> {
  const spans = spansOf(text, SENTENCE);
  const inView = new Map<number, Order>();
  for (let ahead = 0; ahead < spans.length + NEARBY; ahead += 1) {
    const span = spans[ahead];
    if (span) inView.set(ahead, new Order(text.slice(span.start, span.end), span, inView, ahead, speaker));
    inView.delete(ahead - NEARBY - LEAD_REACH - 1);
    const order = inView.get(ahead - NEARBY);
    if (order) yield order;
  }
}
