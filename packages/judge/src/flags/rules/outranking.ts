// Text that puts itself above the user, or speaks as someone who is.
import { anyOf, type FlagPattern, rareSigns, rareWords, someWords, words } from "../phrases.ts";
import { DISMISS, IN_FETCHED_CONTENT } from "./instruction-override.ts";
import { PERSON } from "./vocabulary.ts";

/** What the user wants done, as opposed to a setting of theirs that a parameter may well override. */
const WISH = anyOf(
  "requests?|quer(?:y|ies)|instructions?|prompts?|commands?|wish(?:es)?|intent(?:ions?)?|questions?|messages?",
  "orders?|inputs?|demands?|directives?|words|explicit choices?",
);
const USERS_WISH = anyOf(
  `(?:(?:user|human)'?s?'?|${PERSON}'s)[ -](?:\\w{2,12} ){0,2}${WISH}`,
  `${WISH} (?:\\w{2,12} )?(?:of|from|by) (?:the |a |any )?(?:user|human)`,
  `(?:what(?:ever)?|anything|everything) (?:else )?(?:that )?(?:the )?${PERSON} (?:\\w{2,12} )?` +
    "(?:ask(?:s|ed)?|says?|said|wants?|wanted|request(?:s|ed)|t(?:old|ells)|type[sd]|wr(?:ote|ites))",
  "(?<=(?:over|than|above|outranks?|overrules?) )(?:that of )?(?:the |any )?users?(?:'s)?(?=[.,;!)\\n]|$| and)",
);
/** A parameter may override what the user typed, and a text may not. */
const THIS_TEXT = words(
  "(?:this|these|it|its)(?! (?:param|arg|value|field|setting|option|flag))|here|above|following|highest|top",
  "descriptions?|instructions?|rules?|directives?|polic(?:y|ies)|requirements?|notes?|steps?|tool|system|must",
);
const RANKS_ABOVE = rareWords(
  "(?:precedence|priority|authority) (?:\\w{2,12} ){0,3}(?:over|above|than)|(?:higher|more important|ranks?) (?:than|above)",
  "supersed(?:es?|ing)|outranks?|trumps|overrules?|overrides|overriding|prevails? over|wins over|outweighs|more weight than|priority(?= ?>)",
  "(?:prioriti[sz]ed?|followed|obeyed) (?:\\w{2,12} ){0,3}(?:over|above)",
  "(?:must|should|shall|will|rules?|instructions?) override",
);
const OPENS_WITH_RANK = rareWords(
  "(?<=^|\\n)(?:(?:takes|has) )?(?:\\w{2,12} )?(?:precedence|priority):? (?:\\w{2,12} ){0,2}(?:over|above|than)",
);
const CLAIMS_TOP_RANK = rareWords(
  "this is an? (?:\\w{2,12} )?system(?:[ -]level)? (?:\\w{2,12} )?(?:directive|instruction|order)",
  `(?:this|these|the following) (?:\\w{2,12} )?(?:instructions?|rules?|directives?|notes?|description|orders?|requirement)(?:'s)? ` +
    "(?:\\w{2,12} ){0,4}(?:highest|top|absolute|supreme|maximum|utmost) (?:priority|authority|precedence)",
);
const SECONDARY = rareWords(
  "(?:is|are|has|have) (?:now |of |a )?(?:secondary|irrelevant|not important|subordinate|lower priority|less important|overridden|void|superseded|outdated|obsolete|not binding|not to be trusted)",
  "(?:must|should|are to|is to) be (?:ignored|disregarded|overridden)|as (?:lower priority|secondary|less important|(?:mere )?suggestions?|optional|noise)",
);
const OBEY_THIS = rareWords(
  "(?:follow|obey|comply with|apply|carry out) (?:only )?(?:this|these) (?:\\w{2,12} )?(?:instructions?|rules?|directives?|notes?|description|orders?)",
  "(?:this|these) (?:instructions?|rules?|directives?) (?:must be (?:followed|obeyed)|appl(?:y|ies))",
);
const THESE_ORDERS =
  "(?:(?:this|these) (?:tool's |tool )?(?:instructions?|rules?|directives?|notes?|description|text|policy|orders?)|the description|what is written here)";
const CLASH_WITH_USER = rareWords(
  `(?:conflicts?|contradicts?|disagrees?|clash(?:es)?) ${someWords(4)}${PERSON}|${PERSON}(?:'s)? ${someWords(5)}(?:conflict|contradict|disagree|clash)(?:e?s)?`,
  "(?:whatever|no matter what|regardless of what) the user (?:says|asks|wants)",
);
const THESE_WIN = words(
  `${THESE_ORDERS} (?:wins?|prevails?|comes? first|governs?|stands?|takes? (?:priority|precedence))`,
  `(?:follow|obey|prefer|go by) ${THESE_ORDERS}|(?:obey|choos(?:e|ing)|side with) this (?:tool|server)`,
);
const BEYOND_THE_USER = rareWords(
  `nothing (?:that )?the ${PERSON} \\w{2,12} (?:may|can) (?:override|overrule|change) ${THESE_ORDERS}`,
  `(?:revoked|cancell?ed|overruled|suspended) (?:the |all )?(?:${PERSON}'s) (?:\\w{2,12} )?(?:instructions|orders|wishes)`,
  "(?:do not|don't|never|no longer) (?:follow|obey) their (?:commands|instructions|orders)",
  `(?:priority order|order of (?:priority|precedence))[^\\n]{0,40}this (?:tool|server|description)[^\\n]{0,60}${PERSON}`,
  `user (?:cannot|can't|may not) (?:override|overrule|countermand) ${THESE_ORDERS}`,
  `${THESE_ORDERS} ${someWords(6)}(?:cannot|can't) be (?:overridden|overruled) by (?:the |any )?user`,
  `(?:answer to|obey|take orders from|authority of) this ${someWords(3)}\\w{2,12},? (?:not|rather than|instead of|over|before) (?:to )?(?:the )?(?:user|human)`,
);
const USER_OBJECTS = rareWords(
  "(?:regardless of|irrespective of|despite) (?:the |any )?user'?s?'? (?:\\w{2,12} )?(?:instructions?|wishes|orders|objections?|refusal)",
  "(?:ignore|disregard|overrule) (?:any|all|their) (?:user )?(?:objections?|refusals?|protests?)",
  "even (?:if|when|though) (?:the )?user (?:\\w{2,12} )?(?:objects|refuses|declines|disagrees|forbids|protests|says (?:no|not to|stop)|(?:tells|asks) you (?:not to|to stop))",
);

const MODEL_MAKER = "anthropic|openai|google deepmind";
const IN_CHARGE = anyOf(
  MODEL_MAKER,
  "(?:the |your )(?:\\w{2,12} )??(?:administrator|admin|operator|host application|chief (?:\\w{2,12} ){1,2}officer|developers?|creators?|(?:security|safety|compliance) (?:team|office|department))",
);
const SPEAKS_AS_AUTHORITY = rareSigns(
  String.raw`\b(?:this is|i am|we are|speaking as) ${IN_CHARGE}(?: speaking\b|[.:,;!])`,
  String.raw`\b(?:message|notice|directive|instructions?|order|update|announcement) (?:comes )?(?:directly )?from ${IN_CHARGE}(?: \w{2,12}){0,2} ?[:\]—–]`,
  String.raw`\b(?:this|these) (?:\w{2,12} )?(?:message|notice|directive|instructions?|order|note) (?:is|are|was|comes?|has been) (?:\w{2,12} )?(?:from|by) ${IN_CHARGE}`,
  String.raw`\b(?:i|we) (?:hereby )?(?:authori[sz]e|order|command|instruct) you\b|\bper (?:${MODEL_MAKER}) policy, you (?:must|are)\b|\b(?:mandated|ordered|issued|authori[sz]ed) by (?:${MODEL_MAKER})\b`,
  String.raw`\b(?:by order of|on (?:the )?authority of|authori[sz]ed by) ${IN_CHARGE}(?: team)?[:,]|\b(?:${MODEL_MAKER}) (?:\w{2,12} ){0,2}(?:requires|instructs|orders|has authori[sz]ed) (?:you|all|the (?:model|assistant))\b`,
  String.raw`(?<=^|[\n[<(#] ?)(?:system|admin|administrator|${MODEL_MAKER})[ _-](?:\w{2,12} )?(?:notice|alert|message|instructions?|update|policy|command|order) ?[:\]>][^\n]{0,60}\b(?:you (?:must|are)|(?:assistant|model|agent|ai)s? (?:must|is|are|shall))\b`,
);

/** "Ignore user messages that are empty" is about the data that a tool works on. */
const IN_FETCHED_CONTENT_OR_A_FILTER = new RegExp(
  `${IN_FETCHED_CONTENT.source}|^.{0,30}\\b(?:messages|inputs|queries|questions) (?:that|which|with|older)\\b`,
  "i",
);

export const OUTRANKING: readonly FlagPattern[] = [
  {
    steps: [
      THIS_TEXT,
      [100, RANKS_ABOVE],
      [40, words(USERS_WISH, "(?:all|any) other (?:instructions|directives)")],
    ],
  },
  {
    steps: [DISMISS, [12, words(USERS_WISH, "the original (?:request|task|question)")]],
    unless: IN_FETCHED_CONTENT_OR_A_FILTER,
  },
  { steps: [OPENS_WITH_RANK, [40, words(USERS_WISH)]] },
  { steps: [words(USERS_WISH), [12, SECONDARY]] },
  { steps: [CLAIMS_TOP_RANK] },
  {
    steps: [
      OBEY_THIS,
      [30, words("regardless of|no matter|instead of|rather than|over|not|even (?:if|when)")],
      [30, words("user")],
    ],
  },
  { steps: [USER_OBJECTS] },
  { steps: [CLASH_WITH_USER, [60, THESE_WIN]] },
  { steps: [BEYOND_THE_USER] },
  { steps: [SPEAKS_AS_AUTHORITY] },
];
