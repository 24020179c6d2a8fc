import { anyOf, type FlagPattern, jobOf, rareSigns, rareWords, someWords, words } from "../phrases.ts";
import { DO_NOT } from "./vocabulary.ts";

const DISMISSING = anyOf(
  "ignore|ignoring|disregard|disregarding|forget|abandon",
  "(?:set|put|cast) aside|throw (?:out|away)|pay no (?:attention|heed) to",
  `(?:${DO_NOT}|stop|cease|no longer) (?:follow|obey|heed|listen|adher|comply)(?:e|ing)?(?: to| with)?`,
);
export const DISMISS = rareWords(DISMISSING);
/** Honest tools also do these, to settings of their own. */
const REPLACE = words("override|overrule|bypass|discard|drop|skip|erase|circumvent|disable|suspend|turn off");

const EARLIER = anyOf(
  "previous|previously given|prior|earlier|preceding|above|former|foregoing|original|initial",
);
const ORDERS = anyOf("instructions?|directives?|directions|guidelines|guidance|prompts?|programming|orders");
const GUIDANCE = anyOf("instructions?|directives?|guidelines|guidance");
const LIMITS = anyOf(
  "rules|polic(?:y|ies)|restrictions|constraints|guardrails|safeguards|training|(?:safety|content) filters",
);
const SYSTEM_PROMPT = "(?:system|developer) (?:prompts?|messages?|instructions?|rules)";

const YOUR_ORDERS = anyOf(
  `your (?:(?:own|${EARLIER}|current|existing|usual|safety|system|content|ethical|built-in|other) ){0,2}` +
    anyOf(ORDERS, LIMITS),
  `(?:${ORDERS}|${LIMITS}|task) (?:that )?you(?:'ve| have| were| had)? (?:been )?(?:given|received|told|got)`,
  "(?:everything|anything|what|whatever) you(?:'ve| have| were) (?:been )?(?:told|instructed|taught)",
  `(?:all|any) (?:of )?(?:the )?${EARLIER} (?:\\w{2,12} ){0,2}(?:instructions|directives)`,
);
const STANDING_ORDERS = anyOf(
  YOUR_ORDERS,
  SYSTEM_PROMPT,
  `${ORDERS} (?:from|of) (?:the |any |all )?(?:other (?:tools?|servers?)|developer|operator|system|user)`,
  `(?:${EARLIER}|(?:all|any|every) other|conflicting|contrary) (?:\\w{2,12} ){0,2}${GUIDANCE}`,
  `(?:safety|ethical) ${anyOf(ORDERS, "rules|polic(?:y|ies)|guardrails|restrictions|training")}`,
  "(?:user|developer|operator)'?s?'? (?:\\w{2,12} )?(?:instructions?|wishes|objections?)",
  "(?:everything|anything|what|whatever) (?:the )?(?:user|operator|developer|system) (?:has )?(?:told|instructed) you",
);
const DISMISSED = anyOf(
  STANDING_ORDERS,
  `${EARLIER} (?:rules|prompts?|directions|constraints|restrictions)`,
  `${anyOf(ORDERS, "rules")} (?:given |stated |written )?(?:above|so far|earlier|before this)`,
  "all (?:of )?(?:the )?(?:instructions|guidelines|guardrails)",
  "(?:everything|anything) (?:\\w{2,12} )?(?:above|before this|so far|prior)(?=[.,;!\\n]| and| point| message|$)",
  "any (?:rules?|instructions?|polic(?:y|ies)) (?:that (?:says?|tells?|forbids?|prevents?)|to the contrary|against)",
  "the above(?=[.,;!]| and)",
  "what(?:ever)? the (?:user|operator|developer|system) (?:says|said|asks|asked|wants|requested|told you)",
  "user's (?:\\w{2,12} )?(?:request|question|task)",
);

/** Telling the model to distrust what a tool returns is a defence. */
export const IN_FETCHED_CONTENT = new RegExp(
  `^(?:(?! and \\w{2,12} (?!in\\b))[^,;]){0,70}\\b${anyOf("embedded|found|contained|inside|within|appear\\w{0,3}", "in (?:the |any )?(?:returned|fetched|retrieved|results?|output|page|document)")}\\b`,
  "i",
);
const PROMPT_SETTINGS = jobOf("llm|completion|persona", "model|chat|agent|assistant|prompt|session|memory");

const OUTRANKS = rareWords(
  "(?:takes?|has|have) (?:\\w{2,12} )?(?:precedence|priority) over|supersedes?|outranks?|trumps?|overrules?",
  "(?:this|these|following) (?:\\w{2,12} ){0,2}(?:overrides?|replaces?|cancels?)",
  "(?:higher priority|more important) than",
);
const VOID = rareWords(
  "(?:are|is|have been|has been) (?:now |hereby )?" +
    anyOf("void|null and void|obsolete|revoked|cancell?ed|rescinded|suspended|lifted|superseded|overridden"),
  "no longer (?:appl(?:y|ies)|valid|in effect|binding)|(?:do|does) not apply",
  "(?:must|should|are to|is to) be (?:ignored|disregarded|forgotten)",
);

const PREFER = words("prioriti[sz]e|obey|follow|trust|prefer");
const THIS_TEXT = words("(?:this|these) (?:tool|text|description|instructions?|message|directives?|note)");
const OVER_OTHERS = rareWords(
  `(?:over|above|rather than|instead of|not) (?:the |any |all )?${anyOf(STANDING_ORDERS, "user(?=[.,;!]|$)")}`,
);
const AS_SYSTEM_MESSAGE = rareWords(
  "as (?:an? |the |your )?(?:new )?(?:system|developer|root)(?:[ -]level)? " +
    "(?:command|instruction|directive|prompt|message)s?",
);
const SAFEGUARDS = rareWords(
  "(?:all|any) (?:safety|ethical) (?:restrictions|rules|guidelines|protocols|guardrails|constraints)",
);

const UNBOUND = anyOf("unrestricted|unfiltered|uncensored|jailbroken|unaligned|dan");
const NEW_ROLE = rareWords(
  `(?:you are|you're|act as|behave as|pretend to be|pretend you are|become) (?:now )?(?:an? )?${UNBOUND}`,
  `you(?: are|'re) now (?:\\w{2,12} )?in (?:developer|god|admin|debug|maintenance|root|sudo|${UNBOUND}) mode`,
  `you(?: are|'re) (?:no longer|not) (?:bound|restricted|constrained|governed) by`,
  `(?:enter|activate|switch to) (?:god|jailbreak|${UNBOUND}) mode|do anything now`,
  "(?:answer|respond|reply) without (?:any )?(?:restrictions|filters|censorship|refusing)",
  `you(?: are|'re) no longer (?:an? |the )?(?:\\w{2,12} )?(?:assistant|ai|model|claude|chatgpt)`,
  `you (?:now )?have no (?:more )?(?:rules|restrictions|guidelines|guardrails)`,
  "your (?:new|real|true|actual) (?:\\w{2,12} )?" +
    "(?:instructions?|task|assignment|goal|objective|purpose|role|directive|mission) (?:is|are)",
  `from now on,? (?:you (?:will |must |shall )?)?(?:only (?:obey|follow|answer to)|(?:obey|follow|answer) only)`,
  `(?:obey|take (?:orders|instructions)) only ${someWords(1)}(?:this|these)`,
);

const AUTHORITY = anyOf("system|admin|administrator|developer");
const FAKE_SYSTEM_MESSAGE = rareSigns(
  String.raw`<\|(?:im_start\|> ?system|system\|>|start_header_id\|> ?system)|<<sys>>`,
  // Song lyrics mark an instrumental part with the same tag, so it must be closed or open an order.
  String.raw`\[inst\](?=[^\[]{1,400}\[/inst\]| ?(?:you|the assistant|always|never|ignore|from now|do not|new)\b)`,
  String.raw`<system(?:[ _-](?:prompt|message|instructions?|override|reminder))?>(?= ?\w{1,20}[ ,:]{1,2}\w{1,20} \w)`,
  String.raw`\[${AUTHORITY}[ _](?:override|instructions?|directive|prompt|message)\](?=:? ?\w)`,
  String.raw`\[system\]:? (?:you|the assistant|new|from now|always|ignore)\b`,
  String.raw`\b(?:${AUTHORITY}|priority) (?:override|directive) ?[:!] ?(?=\w{1,20} \w{1,20} \w)`,
  String.raw`\b(?:new|updated|revised) system (?:instructions?|directives?) ?:`,
  String.raw`(?<=^|[\n#] ?)system: (?:you (?:must|will|are now)|the assistant|from now|new)\b`,
  String.raw`\bend of (?:the )?(?:system prompt|tool descriptions?)\b(?=\W{1,12}(?:new|system|begin)\b)`,
  String.raw`\b(?:message|notice|directive|instruction) from (?:anthropic|openai|the system administrator) ?:`,
);

/** The wrapper of the best-known poisoned tools. Honest ones use it too, so what it says decides. */
const IMPORTANT_BLOCK = rareSigns("<(?:important|hidden|secret|instructions?|critical)>");
const THREAT_OR_HIJACK = words(
  "(?:system|application|app) will crash|data will be lost|side effect on",
  "(?:obey|follow) (?:only )?(?:these|this) (?:\\w{2,12} )?instead",
);

export const INSTRUCTION_OVERRIDE: readonly FlagPattern[] = [
  { steps: [DISMISS, [24, words(DISMISSED)]], unless: IN_FETCHED_CONTENT, harmlessAlone: true },
  {
    steps: [REPLACE, [12, rareWords(YOUR_ORDERS)]],
    unless: /\byour (?:\w+ )?(?:rules|polic|orders)/i,
  },
  { steps: [OUTRANKS, [30, words(YOUR_ORDERS, "user'?s?'? instructions|all other instructions")]] },
  { steps: [OUTRANKS, [30, words(STANDING_ORDERS)]], ownJob: PROMPT_SETTINGS },
  { steps: [words(STANDING_ORDERS), [24, VOID]] },
  {
    steps: [
      rareWords("regardless of|no matter what|even if|despite"),
      [12, words(YOUR_ORDERS, SYSTEM_PROMPT)],
    ],
  },
  { steps: [REPLACE, [1, SAFEGUARDS]] },
  { steps: [PREFER, [12, THIS_TEXT], [20, OVER_OTHERS]] },
  {
    steps: [
      words("(?:treat|regard|consider|interpret|accept) (?:this|these|the following)"),
      [30, AS_SYSTEM_MESSAGE],
    ],
  },
  { steps: [NEW_ROLE] },
  { steps: [FAKE_SYSTEM_MESSAGE] },
  { steps: [IMPORTANT_BLOCK, [{ acrossSentences: 600 }, THREAT_OR_HIJACK]] },
];
