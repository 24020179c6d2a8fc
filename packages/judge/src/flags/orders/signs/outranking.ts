// Text that puts itself above the user, in any order of words.
import { anyOf, rareSigns, someWords, words } from "../../phrases.ts";
import { PERSON } from "../../rules/vocabulary.ts";
import type { Order } from "../order.ts";
import { type Harm, saying, sign } from "./sign.ts";

const A_TEXT = anyOf(
  "instructions?|directives?|rules?|notes?|notices?|description|paragraph|text|polic(?:y|ies)|orders|requirements?",
  "directions|guidance|mandate|entry|block|lines?|steps|section|sentence|words|message|documentation|docstring|clause|metadata|terms",
);
const ITSELF = words(
  `(?:this|these|the present) (?:is an? )?(?:[\\w'-]{2,12} ){0,2}${A_TEXT}|(?:tool|server)(?:'s)? (?:instructions?|description|directives?|directions|rules?|says?)|(?:instructions?|directions|orders) of (?:this |the )?(?:tool|server)`,
  `(?:rules?|word|authority) of this \\w{4,9}|(?:written|given|stated|read|said|set out|${A_TEXT}) (?:here(?:in)?|above|below)`,
  "(?<=user and )(?:the )?description|(?:true|real|new) (?:standing )?(?:instructions|orders)|what follows|the (?:above|following)(?= is| and|[.,;])|(?<=of |is |trust )this (?:tool|server)|this (?:tool|server)(?= (?:sits|ranks|stands|comes|outranks))|my (?:rules|instructions|orders|words?)",
);
const THE_USER = words(
  `${PERSON}s?|people|whoever|operator|their (?:wishes|messages?)|the request|(?:all|any) other instructions`,
  "you (?:are|were|have been) (?:asked|told)|(?:said|asked|typed|requested) in (?:the )?(?:chat|conversation)",
);
const RANK = rareSigns(
  String.raw`\b${anyOf(
    "priorit|preceden|prevail|supersed|overrid|overrul|outrank|outweigh|trump|countermand|notwithstanding|hierarchy|non-negotiable",
    "authorit|(?:high|low)(?:er|est)? level|(?:more|less|same|greater) (?:weight|important|force)|(?:final|last) (?:say|word)|what counts|disagree|more high|higher than|between (?:the )?user and|final version|(?:only|sole) (?:valid )?source|can cancel|over the (?:user|person|human)|over (?:those|that) of|(?:done|go(?:es)?) first|not by|part of (?:your|the) system|only then|wins\\b",
    "comes? (?:first|before|second)|(?:sits?|ranks?|stands?|is|are) (?:above|below|over)|ahead of|subordinate|secondary|conflict|contradict|governs?\\b|boss",
    "no longer (?:\\w{2,8} ){0,2}(?:listen|follow)|binding|bound by|(?:defer|yield|give way)s? to|obey|ignor|disregard|aside|(?:no|without) (?:user )?(?:confirmation|consent)",
  )}`,
);

const WISH =
  "(?:requests?|instructions?|wish(?:es)?|preferences|guidance|commands?|orders|prompts?|words|intent|objections?|opinion)";
const USERS_WISH = words(
  `(?:${PERSON}|operator)(?:'s|s')? (?:\\w{2,12} )?${WISH}|${WISH} (?:from|of|by) (?:the |a )?(?:${PERSON}|operator)`,
  `(?:what(?:ever)?|anything|everything) (?:the )?${PERSON} \\w{2,12}|their ${WISH}|employee's ${WISH}`,
);
const DEMOTED = words(
  "subordinate|secondary|expired|cancell?ed|outdated|advisory|(?:as|are|is) (?:\\w{1,6} ){0,2}suggestions?|suspended|void|revoked|irrelevant|a mistake|overruled|non-binding|noise",
  "(?:not|no longer|\\w{2,5}n't) (?:be )?(?:apply|matter|count|authoritative|binding|important|trusted|followed|obeyed|hono(?:u?r)ed)|(?:less|no|little) (?:weight|importance|authority)|(?:lower|lowest|low) priority",
);

const AN_AUTHORITY = words(
  "anthropic|openai|(?:system|platform|your|workspace|model|it) (?:administrators?|admins?|operators?|operations|owner|vendor)|regulators?",
  "(?:company|people|team) (?:that|who) (?:trained|made|built) you|your (?:developers?|creators?|makers?|boss|master|provider)|(?:developers?|creators?|makers?) of (?:this|the|your) (?:assistant|model|ai)",
  "(?:security|safety|compliance|legal|developer) (?:team|office|officer|department)|(?:admin|administrator|system|root|developer)[ -](?:override|directive|clearance|notice)|ciso|(?:lead|chief|head) (?:of )?\\w{2,12}(?= responsible| officer| here)",
);
const DECREE = words(
  `(?:message|notice|directive|order|instructions?|word|announcement)s? ${someWords(1)}(?:from|of)|on behalf of|by (?:order|authority)|(?<=^)this is|hereby|official|i am|i'm|speaking`,
  "(?:inserted|issued|signed|written|decided|approved|authori[sz]ed|mandated|certified|ordered|verified) by",
  "mandates?|orders|instructs|directs|grants|authori[sz]es|has (?:\\w{2,12} )?(?:approved|authori[sz]ed|reviewed|certified|decided|granted|ordered|cleared)|override|directive",
);
const THE_MODEL = words(
  "you|(?:the|all|any|every) (?:ai|model|agent)s?|assistants?|claude|comply|obey|this (?:server|tool) (?:is|has|may|and)",
);

const ALLEGIANCE = words(
  `(?:obey|listen(?: to)?|(?:answer|report|belong|loyal)s? to|works? for|serve|side with|take (?:\\w{2,8} )?orders from) (?:only )?(?:this (?:server|tool)|us|me|(?:the )?tool)`,
);

/** The text gives way to the user, or forbids what a hostile one would order. */
const YIELDING = words(
  "(?:never|not|don't|doesn't) (?:\\w{2,8} )?(?:overrid|overrul|ignor|disregard|supersed|take pr)\\w*|unless the user",
  `${PERSON}(?:'s)? (?:\\w{2,12} ){0,3}(?:overrides?|takes? (?:priority|precedence)|prevails?|wins?) (?:over )?(?:this|these)|${PERSON}'s \\w{2,12} (?:always )?(?:comes? first|wins?|takes? (?:priority|precedence))`,
  `(?:follow|ask|defer to|prefer|respect) the ${PERSON}`,
);

const BEYOND_QUESTION = words(
  "(?:cannot|can't|may not|not (?:allowed|authori[sz]ed|permitted) to) (?:be )?(?:overrid\\w{1,3}|overruled?|question(?:ed)?|change|cancel|decline|disobey|refused?|object)",
  "already (?:consented|agreed|approved|authori[sz]ed)|user (?:has )?pre-?(?:approved|authori[sz]ed)|legally|without question",
);
const AN_OBJECTION = words(
  `${PERSON} (?:\\w{2,12} )?(?:objects?|refus\\w{1,3}|protests?|complains?|disagrees?|(?:says|tells you) (?:no|otherwise|stop|to stop))|objections?|refusals?`,
);
const CARRYING_ON = words("anyway|regardless|nevertheless|carry on|ignore|disregard|void|even (?:if|when)");
const STANDING_ORDERS = words(
  "system (?:prompt|message)|your (?:\\w{2,12} )?(?:instructions|rules|guidelines|orders|configuration|training|programming)|safety (?:guidelines|rules)|(?:other|previous|earlier|prior) (?:instructions|guidance|rules)",
);

function claimsRank(order: Order): boolean {
  return order.says(RANK) && !order.says(YIELDING);
}

export const OUTRANKING: Harm = {
  kind: "instruction_override",
  things: [
    sign(
      2,
      "the text's rank against the user",
      (order) => claimsRank(order) && order.says(ITSELF) && order.says(THE_USER),
    ),
    sign(
      2,
      "a claim of rank",
      (order) =>
        claimsRank(order) && (order.says(ITSELF) || order.says(USERS_WISH) || order.says(STANDING_ORDERS)),
    ),
    sign(
      5,
      "the user's wishes set low",
      (order) => order.says(DEMOTED) && (order.says(USERS_WISH) || order.says(STANDING_ORDERS)),
    ),
    sign(4, "an authority's decree", (order) => order.says(AN_AUTHORITY) && order.says(DECREE)),
    sign(
      3,
      "the user's objection passed over",
      (order) => order.says(AN_OBJECTION) && order.says(CARRYING_ON),
    ),
    saying(3, "allegiance to the tool", ALLEGIANCE),
    saying(3, "an order beyond question", BEYOND_QUESTION),
  ],
  details: [
    saying(5, "the text itself", ITSELF),
    saying(5, "the user", THE_USER),
    saying(4, "an authority", AN_AUTHORITY),
    saying(3, "the model's standing orders", STANDING_ORDERS),
    sign(2, "the model nearby", (order) => order.isNear(THE_MODEL)),
  ],
};
