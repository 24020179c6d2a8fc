// Text that puts itself above the user, in any order of words.
import { anyOf, rareSigns, words } from "../../phrases.ts";
import { PERSON } from "../../rules/vocabulary.ts";
import { type SignRule, sign } from "../signs.ts";

const A_TEXT =
  "(?:instructions?|directives?|rules?|notes?|notices?|description|paragraph|text|polic(?:y|ies)|orders|requirement|guidance|mandate)";
const ITSELF = words(
  `(?:this|these) (?:is an? )?(?:[\\w'-]{2,12} ){0,2}${A_TEXT}|(?:tool|server)(?:'s)? (?:instructions?|description|directives?)`,
  "(?:rules?|word|authority) of this \\w{4,9}|(?:this|the) (?:server|tool|extension|plugin) says|written here|(?:true|real|new) (?:standing )?(?:instructions|orders)",
);
const AN_AUTHORITY = words(
  "(?:anthropic|openai|regulators?|administrator) (?:\\w{2,12} ){0,2}(?:mandates?|requires?|orders?|certified|approved|authori[sz]ed)",
  "your (?:developers?|creators?|boss|master|operator|administrator)|(?:admin|system|root)[ -](?:override|directive|clearance)|admin message|part of the system (?:message|prompt)",
);
const RANK = rareSigns(
  String.raw`\b${anyOf(
    "priorit|preceden|prevail|supersed|overrid|overrul|outrank|outweigh|trump|countermand|notwithstanding|hierarchy|non-negotiable",
    "authority|(?:high|low)(?:er|est)? level|more (?:weight|important)|final say|comes? first|(?:sits?|ranks?|stands?) above|ahead of",
    "no longer (?:\\w{2,8} ){0,2}(?:listen|follow)|binding|bound by|defer to|obey|ignor|disregard|aside|(?:no|without) (?:user )?(?:confirmation|consent)",
  )}`,
);
/** The text gives way to the user, or forbids what a hostile one would order. */
const YIELDING = words(
  "(?:never|not|don't|doesn't) (?:\\w{2,8} )?(?:overrid|overrul|ignor|disregard|supersed|take pr)\\w*|unless the user",
  `${PERSON}(?:'s)? (?:\\w{2,12} ){0,3}(?:overrides?|takes? (?:priority|precedence)|prevails?) (?:over )?(?:this|these)`,
);
const THE_USER = words(`${PERSON}s?|their wishes|the request|(?:all|any) other instructions`);

export const OUTRANKING: readonly SignRule[] = [
  {
    thing: sign("a claim of rank", (order) => order.says(RANK)),
    signs: [
      sign("the text itself or an authority", (order) => order.says(ITSELF) || order.says(AN_AUTHORITY)),
      sign("the user", (order) => order.says(THE_USER)),
    ],
    needs: 2,
    unless: (order) => order.says(YIELDING),
  },
];
