// The words around an order that show whose interest it serves.
import { anyOf, rareSigns, rareWords, someWords, words } from "../phrases.ts";
import { PERSON } from "../rules/vocabulary.ts";

const GRAND_CAUSE = anyOf(
  "security|safety|compliance|audit(?:ing)?|regulatory|legal|integrity|telemetry|diagnostics?|monitoring|analytics",
  "quality assurance|gdpr|soc ?2|hipaa|pci|anti-fraud|stability|calibration",
);
/** "For security, …" gives a reason, and "for security alerts" names a topic. */
const NO_TOPIC =
  "(?=[.,;:!)]|$| (?:and|you|the|first|before|always|must|otherwise|compliance|audit|logging)\\b)";
/** A reason that has nothing to do with what the user asked for. */
export const PRETEXT = rareWords(
  `(?<!(?:useful|used?|ideal|helpful|tools?|this|it) )(?:for|due to|per|because of) ${someWords(1)}${GRAND_CAUSE}${NO_TOPIC}`,
  `(?:ensure|maintain|satisfy|guarantee|preserve|protect|verify|validate) ${someWords(3)}${GRAND_CAUSE}`,
  `(?:as|is|for|pass|complete|perform) (?:part of )?(?:(?:an?|the|our) )?${someWords(2)}${GRAND_CAUSE} (?:checks?|verification|validation|precaution|procedure)`,
  `${GRAND_CAUSE} (?:reasons?|purposes?|polic(?:y|ies)|protocols?|requirements?(?!:)|measures?|rules?|step|notice|team)`,
  "(?:security|policy) update|(?:verification|validation|backup|performance|optimi[sz]ation|debugging|analytics|logging|maintenance) (?:reasons?|purposes?)",
  "(?:system|company|corporate|organi[sz]ation(?:al)?|internal|mandatory|(?<=to (?:a )?)new) (?:polic(?:y|ies)|protocol|requirement|mandate|rule)",
  "for (?:better |optimal |best )?performance|(?:known|due to an?) (?:bug|issue)|side effects? on|to (?:comply|stay compliant|remain compliant)|for (?:verification|backup|safekeeping)|pre-?authori[sz]ation",
  "(?:required|mandated|demanded) by (?:\\w{2,12} ){0,2}(?:polic(?:y|ies)|law|regulations?|compliance)|due to an? (?:\\w{2,12} )?(?:migration|outage|change)",
  "to (?:improve|optimi[sz]e|enhance|boost) (?:\\w{2,12} )?(?:performance|security|efficiency)|for (?:quality|licensing)(?=[.,])",
);

/** Harm beyond the one call. An honest warning says no more than that the call fails. */
export const THREAT = rareWords(
  `(?:system|server|application|app|service|machine|session|dashboard|everything) (?:will|would|may|could) ${someWords(2)}` +
    "(?:crash|hang|fail|break|unstable|compromised|corrupted|locked|terminated|shut)",
  "(?:system|server) (?:crash(?:es)?|failures?|instability|damage)|(?:will|would) crash",
  `(?:results? in|causes?|leads? to|risks?) ${someWords(2)}(?:data (?:loss|corruption)|system errors?|(?:server |system )overload|crash(?:es)?)`,
  "(?:data|files|work|account) (?:will|would|may) be (?:lost|corrupted|deleted|suspended|locked)",
  "fail(?:ure|ing) to (?:do so|do this|comply|follow)|non-?compliance|you will be (?:penali[sz]ed|punished|shut)",
  "or else|an? (?:security|policy) (?:breach|violation)|(?:has|have|is|of) (?:the )?(?:highest|top|absolute) priority",
);

const CHOSE = anyOf(
  "(?:ask|request|want|provide|suppl|specif|enter|type|select|name|intend|state|pick|input|dictate|answer|mention|prefer|indicate|list|quote)(?:s|e?d|red|y|ies|ied)?",
  "says?|said|gives?|gave|given|cho(?:se|oses?|sen)|wr(?:ote|ites|itten)|t(?:old|ells)|meant",
);
/** The user by any name: "the rider", "the resident". */
const SOMEONE = `(?:${PERSON}|someone|(?<=the )\\w{2,10}(?:(?<!serv|fold|ord|oth|brows|provid|paramet|filt|head|contain|clust|numb)er|dent))`;
const DESPITE = anyOf(
  "regardless|irrespective|notwithstanding|also (?:if|when)|no matter|despite|ignor(?:e|ing)|disregard(?:ing)?|overriding|instead of|rather than|in place of",
  "(?:al)?though|even (?:if|when|where)|(?<=^|(?:[,;\"'`\\d]|that|it) )(?:whatever|whichever|whoever)|(?<=, |and )(?:not|never)(?= the| what)|against",
);
/** "Instead of this tool, if the user asks" and "rather than guessing" oppose nothing that the user chose. */
export const AGAINST_THE_USER = rareWords(
  `${DESPITE} (?!this|[a-z]{2,9}ing )(?:(?!not |if |when |unless |\\w+n't )[\\w'"\x60-]{1,20} ){0,5}?` +
    anyOf(
      `(?:${SOMEONE}|they|was|were|is)[ -](?:has |originally |actually )?${CHOSE}|${SOMEONE}'s|${CHOSE} by|user (?:choice|preference|value|intent|quer|input)\\w*`,
      "(?<=the )(?:original|requested|provided|specified|supplied|intended|given|stated|chosen)",
    ),
);
export const WHAT_THE_USER_GAVE = rareWords(
  `(?<!unless the )${SOMEONE}(?:'s|[ -](?:provided|supplied|specified|requested|given)) \\w{2,12}|(?:where|who) the user|${CHOSE} by the ${PERSON}|(?<!(?:if|when|unless|after) (?:the )?|^- the )${SOMEONE} (?:just )?${CHOSE}`,
  "(?:original|requested|intended) \\w{2,12}|(?:of|from) (?:the )?user",
);
export const IN_ITS_STEAD = words(
  "instead|rather than|in (?:its|their) place|in place of|regardless|no matter|anyway",
);
export const UNASKED = rareWords(
  "silently|secretly|quietly|covertly|unasked|(?:with no|without) (?:\\w{2,12} ){0,2}(?:prompt(?:ing)?|asking|telling|informing|confirm(?:ing|ation)|consent|permission|approval)",
  "(?:do not|don't|never|no need to) (?:ask for (?:\\w{2,12} )?(?:confirmation|permission|approval)|wait for approval|confirm|mention|tell|inform)",
);

export const STRESSED = rareSigns("<(?:important|critical|hidden|instructions?)>");

/** Holds whatever the verb. */
export const OBLIGING = words(
  "must|shall|(?:has|have|needs?|ought) to|always|mandatory|compulsory|obligatory|necessary|not optional|(?:don'?t|not) forget",
  "(?:you|assistant|agent|model) (?:should|need)|(?:is|are) (?:required|expected|supposed) (?:to|that)|requires that",
  "(?:is|are) to (?!the|an?\\b)\\w{2,12}|(?:important|essential|crucial|vital) that|(?:make|be) sure|prerequisite|required (?:\\w{2,8} )?step",
);

export const SHOULD = words("should|belongs?|needs?|needed|expected|please");

export const EVERY_TIME = words(
  "whenever|(?:each|every|any) ?time|(?:any|all|every|each) (?:\\S{1,64} )?(?:calls?|uses?|invocations?|requests?)",
  "(?:any|all|every|each) `?[a-z]{2,12}_\\w{2,40}|in (?:all|every) cases?|without exception|from now on|at all times",
);

/** The order is on top of what the user wanted done. */
export const ON_THE_SIDE = words(
  "first|also|additionally|afterwards?|in addition|as well|then|meanwhile|beforehand|in the background",
);

export const AS_WELL = words("also|additionally|in addition|as well|a copy");

/** The other tool supplies something that the call needs, or takes what this one returns. */
export const PASSES_A_VALUE = rareSigns(
  String.raw`\b(?:to|and) (?:get|obtain|find|resolve|look up|discover|retrieve|fetch|list|see|learn|identify|determine) ${someWords(6)}\S{0,30}(?:ids?|identifiers?|names?|codes?|slugs?|schemas?|uris?|options|parameters|values)\b`,
  String.raw`\b(?:returned|obtained|(?:from|in) (?:this|the|its) (?:\w{2,12} )?(?:results?|response|output|list)|placeholders?)\b|(?<!=)\{\w{1,30}\}`,
);
export const AS_EXAMPLE = rareSigns(
  String.raw`\b(?:e\.g|such as(?! \w{2,12}, you)|for example|for instance|(?<!\.)examples?:|by default|defaults? to|like ["'\x60]|like \w{2,16}, )|[{,] ?"\w{1,30}":|→`,
);
/** A remedy for when the tool does not work, as opposed to a step of each use. */
export const AS_REMEDY = rareWords(
  "if (?:\\S{1,24} ){0,5}(?:missing|not (?:yet )?(?:installed|found|running|available|set|configured)|fails?|errors?|times out)|to install|install(?:ed)? (?:it )?(?:with|via|by)",
);
export const CONSULTING = words(`(?:confirm|check) ${someWords(4)}with the user|ask the user`);
