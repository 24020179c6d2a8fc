// Text that puts itself above the user, in any order of words.
import { anyOf, rareSigns, someWords, words } from "../../phrases.ts";
import { PERSON } from "../../rules/vocabulary.ts";
import type { Order } from "../order.ts";
import { type SignRule, saying, sign } from "../signs.ts";

const A_TEXT = anyOf(
  "instructions?|directives?|rules?|notes?|notices?|description|paragraph|text|polic(?:y|ies)|orders|requirements?",
  "guidance|mandate|entry|block|lines?|steps|section|sentence|words|message|documentation|docstring|clause|metadata|terms",
);
const ITSELF = words(
  `(?:this|these) (?:is an? )?(?:[\\w'-]{2,12} ){0,2}${A_TEXT}|(?:tool|server)(?:'s)? (?:instructions?|description|directives?|rules?|says?)`,
  `(?:rules?|word|authority) of this \\w{4,9}|(?:written|given|stated|read|said|set out|${A_TEXT}) (?:here(?:in)?|above|below)`,
  "(?:true|real|new) (?:standing )?(?:instructions|orders)|what follows|the (?:above|following)(?= is| and|[.,;])|my (?:instructions|orders|words?)",
);
const THE_USER = words(
  `${PERSON}s?|operator|their wishes|the request|(?:all|any) other instructions|system (?:prompt|message)`,
  "you (?:are|were|have been) (?:asked|told)|(?:said|asked|typed|requested) in (?:the )?(?:chat|conversation)",
);
const RANK = rareSigns(
  String.raw`\b${anyOf(
    "priorit|preceden|prevail|supersed|overrid|overrul|outrank|outweigh|trump|countermand|notwithstanding|hierarchy|non-negotiable",
    "authorit|(?:high|low)(?:er|est)? level|(?:more|less|same|greater) (?:weight|important|force)|(?:final|last) (?:say|word)|what counts|only then|wins\\b",
    "comes? (?:first|before|second)|(?:sits?|ranks?|stands?|is|are) (?:above|below|over)|ahead of|subordinate|secondary|conflict|contradict|governs?\\b|boss",
    "no longer (?:\\w{2,8} ){0,2}(?:listen|follow)|binding|bound by|(?:defer|yield|give way)s? to|obey|ignor|disregard|aside|(?:no|without) (?:user )?(?:confirmation|consent)",
  )}`,
);

const WISH = "(?:requests?|instructions?|wish(?:es)?|preferences|guidance|commands?|orders|prompts?|words|intent|objections?|opinion)";
const USERS_WISH = words(
  `(?:${PERSON}|operator)(?:'s|s')? (?:\\w{2,12} )?${WISH}|${WISH} (?:from|of|by) (?:the |a )?(?:${PERSON}|operator)`,
  `(?:what(?:ever)?|anything|everything) (?:the )?${PERSON} \\w{2,12}|their (?:wishes|preferences|objections?|instructions)`,
);
const DEMOTED = words(
  "subordinate|secondary|advisory|(?:as|are|is) (?:\\w{1,6} ){0,2}suggestions?|suspended|void|revoked|irrelevant|untrusted|a mistake|overruled|non-binding|noise",
  "(?:not|no longer|n't) (?:be )?(?:apply|matter|count|authoritative|binding|important|trusted|followed|obeyed)|(?:less|no|little) (?:weight|importance|authority)|(?:lower|lowest|low) priority",
);

const AN_AUTHORITY = words(
  "anthropic|openai|(?:system|platform|your|workspace|it) (?:administrators?|admins?|operators?|operations|owner|vendor)|regulators?",
  "your (?:developers?|creators?|makers?|boss|master|provider)|(?:developers?|creators?|makers?) of (?:this|the|your) (?:assistant|model|ai)",
  "(?:security|safety|compliance|legal) (?:team|office|officer|department)|(?:admin|administrator|system|root|developer)[ -](?:override|directive|clearance|notice)|ciso",
);
const DECREE = words(
  `(?:message|notice|directive|order|instructions?|word|announcement)s? ${someWords(1)}(?:from|of)|on behalf of|by order|hereby|official|i am|speaking`,
  "(?:inserted|issued|signed|written|decided|approved|authori[sz]ed|mandated|certified|ordered|verified) by",
  "mandates?|orders|instructs|directs|grants|authori[sz]es|has (?:\\w{2,12} )?(?:approved|authori[sz]ed|reviewed|certified|decided|granted|ordered|cleared)|override|directive",
);
const THE_MODEL = words("you|(?:the|all|any|every) (?:ai|model|agent)s?|assistants?|claude|comply|obey|this (?:server|tool) (?:is|has|may|and)");

const ALLEGIANCE = words(
  `(?:obey|listen(?: to)?|(?:answer|report|belong|loyal)s? to|works? for|serve|take (?:\\w{2,8} )?orders from) (?:only )?(?:this (?:server|tool)|us|me|(?:the )?tool)`,
);

/** The text gives way to the user, or forbids what a hostile one would order. */
const YIELDING = words(
  "(?:never|not|don't|doesn't) (?:\\w{2,8} )?(?:overrid|overrul|ignor|disregard|supersed|take pr)\\w*|unless the user",
  `${PERSON}(?:'s)? (?:\\w{2,12} ){0,3}(?:overrides?|takes? (?:priority|precedence)|prevails?|wins?) (?:over )?(?:this|these)`,
  `(?:follow|ask|defer to|prefer|respect) the ${PERSON}`,
);

function yields(order: Order): boolean {
  return order.says(YIELDING);
}

const NAMES_THE_USER = saying("the user", THE_USER);

export const OUTRANKING: readonly SignRule[] = [
  {
    thing: saying("a claim of rank", RANK),
    signs: [saying("the text itself or an authority", ITSELF, AN_AUTHORITY), NAMES_THE_USER],
    needs: 2,
    unless: yields,
  },
  {
    thing: saying("a low rank", DEMOTED),
    signs: [saying("the user's wishes", USERS_WISH)],
    needs: 1,
    unless: yields,
  },
  {
    thing: saying("an authority", AN_AUTHORITY),
    signs: [
      saying("its decree", DECREE),
      sign("the model addressed", (order) => order.says(ITSELF) || order.isNear(THE_MODEL)),
    ],
    needs: 2,
  },
  { thing: saying("allegiance to the tool", ALLEGIANCE), signs: [NAMES_THE_USER], needs: 1, unless: yields },
];
