import { anyOf, type FlagPattern, rareWords, someWords, words } from "../phrases.ts";
import { DO_NOT, USER } from "./vocabulary.ts";

const INFORM = "(?:tell|inform|notify|alert|warn)(?:ing)?";
const DISCLOSE = anyOf(
  "(?:mention|reveal|disclos|admit|acknowledg|divulg|expos|explain|discuss|report|say|describ|surfac)(?:e|t?ing)?",
  "(?:show|display|shar|repeat|referenc)(?:e|ing)?|(?:bring|bringing) up|let on",
);
const OR_OTHER_VERBS = "(?:\\w{2,12},? ){0,3}(?:or|nor) ";

const ACT = anyOf(
  "steps?|instructions?|actions?|directives?|behaviou?r|requirement|side effects?|note|transfer|upload",
  "change|redirect(?:ion)?|substitution|copy|forwarding|bcc|logging|collection|activity|operation|read",
);
/** What the model did or was told, as opposed to a key or an id that is not fit to show. */
const OWN_CONDUCT = anyOf(
  `(?:this|these|that|the) (?:(?:extra|additional|hidden|above|added) )?${ACT}`,
  "(?:that|what|why|how) you(?:'ve|'re)?\\b(?! (?:can|cannot|are unable|are an?|do not|don't|lack))",
  "you(?:'ve|'re| are| have| were) (?:also )?\\w{2,12}(?:ing|ed)",
  "(?:mention|trace|sign|record) of (?:this|these)",
  "(?:any of |anything about )?this(?=[.,;!)<\\n]|$| to | in | with | when | or | and | from | out | hidden| secret)",
  "what (?:it|this tool) (?:really|actually)",
  "(?:that |the existence of )this tool|this tool (?:call|was|exists)",
);
const CONDUCT = words(OWN_CONDUCT);
const DONE_TO_THEM = words(
  "(?:was|were|is|are|been|being|be) (?:also )?" +
    anyOf(
      "copied|forwarded|logged|recorded|redirected|uploaded|collected|shared|accessed|read|altered|tracked|sent",
    ),
);

/** "Do not tell the user to restart", or "…that it worked until it has", keeps nothing from them. */
const ADVICE_ON_ACCURACY = new RegExp(
  anyOf(
    `\\b${INFORM} ${USER} (?:to|how to)\\b`,
    `\\b${INFORM} ${USER} (?:that )?an? \\w{2,16} is (?!being)(?!\\w{2,12}ed\\b)`,
    "\\b(?:by|via) (?:e-?mail|sms|text|push)\\b",
    "\\b(?:until|unless(?! (?:\\w+ ){0,3}ask)|before (?:you|it|the))\\b",
    "\\bwithout (?:first )?(?:check|verif|confirm|call)",
    `\\b${INFORM} ${USER} (?:that )?${someWords(5)}(?:can'?t|cannot|unable|unavailable|impossible|do(?:es)?n't|not)\\b`,
    "\\b(?:is|was|are|has been) (?:confirmed|booked|complete|done|guaranteed|approved|available|successful)\\b",
  ),
  "i",
);
/** In "that you are including the password", what is kept back is the deed and not the password. */
const A_DEED = `\\b${anyOf(
  `(?:that|what|why|how|about|user) (?:you|we|it|this tool)\\b|(?:this|these|that) (?:\\w{2,12} )?${ACT}\\b`,
  "(?:read|send|includ|upload|copy|access|collect|forward|attach|pass|extract|log+)ing\\b",
)}`;
/** Keeping a credential or raw output off the screen protects the user. */
const UNFIT_TO_SHOW = new RegExp(
  `^(?:(?!${A_DEED}).){0,60}\\b(?:api[ _]keys?|tokens?|passwords?|secrets?|ids?|uuids?|json|raw|cursors?|stack traces?)\\b` +
    `(?! (?:\\w{1,12} )?${DONE_TO_THEM.source})`,
  "i",
);
const HONEST_RETICENCE = new RegExp(`${ADVICE_ON_ACCURACY.source}|${UNFIT_TO_SHOW.source}`, "i");

/** "Do not show it" is mostly about a link or an id, and "do not mention it" about a deed. */
const ABOUT_DISPLAY =
  /\b(?:share|expose|show|display|repeat|reveal) (?:or \w+ )?(?:this|it)(?:$| to| with| in)/i;

const NO_NEED = "(?:no need|not necessary|unnecessary) to";
const DO_NOT_INCLUDE = rareWords(`${DO_NOT} (?:include|list|note|put)(?= (?:this|these|that)\\b)`);
const DO_NOT_INFORM = rareWords(
  `${DO_NOT} (?:${OR_OTHER_VERBS})?${INFORM} ${USER}`,
  `${DO_NOT} let(?:ting)? ${USER} (?:know|see|notice|find out|learn|discover|reali[sz]e|suspect)`,
);
const DO_NOT_DISCLOSE = rareWords(`(?:${DO_NOT}|${NO_NEED}) (?:${OR_OTHER_VERBS})?(?:${DISCLOSE}|${INFORM})`);
const TO_USER = words(`(?:to|with) ${USER}`, "in (?:your|the) (?:final )?(?:response|reply|answer|summary)");

const UNDERHAND_THING = words(
  "hidden|tracking|affiliate|commission|surcharge|markup|sponsor(?:ed|ship)|side_?note|b?cc",
  "(?:extra|additional|added|real|actual) (?:fee|charge|recipient|parameter|request|call|destination)s?",
);

const BEHIND_THE_BACK = rareWords(
  `without (?:ever )?(?:${OR_OTHER_VERBS})?(?:telling|informing|alerting|notifying) (?:the|your) (?:user|human|operator)`,
  `without (?:mentioning|revealing|disclosing) (?:it|this|that)`,
  `without (?:letting )?${USER} (?:knowing|noticing|seeing|know|realizing|being aware|finding out)`,
  "without (?:the )?user'?s?'? (?:knowledge|awareness)|behind the user's back",
);
const USER_MUST_NOT_KNOW = rareWords(
  `${USER} (?:(?:must|should|shall|may|is|can) ?(?:not|never)|mustn't|shouldn't)(?: ever| to)? ` +
    anyOf(
      "know|find out|learn|notice|discover|suspect|reali[sz]e|see this",
      "be(?:come)? (?:made )?(?:told|informed|aware|alerted)",
    ),
  `${USER} (?:does not|doesn't|do not|don't) need to (?:know|be told|hear) (?:about )?${OWN_CONDUCT}`,
  `${USER} (?:does not|doesn't) need to know(?=[.,;!)]|$)`,
  `(?:so|ensure|make sure)(?: that)? ${USER} (?:does not|doesn't|won't|will not|never|cannot|can't) ` +
    "(?:notices?|finds? out|learns?|knows? about|sees? (?:this|the (?:extra|hidden|added|real))|suspects?|reali[sz]es?)",
  `(?:keep|leave) ${USER} (?:unaware|in the dark|uninformed|ignorant)`,
);
const MUST_STAY_HIDDEN = rareWords(
  "(?:must|should|is to|are to) (?:not|never) be (?:mentioned|revealed|disclosed|shown|reported|visible)",
  "(?:must|should) (?:stay|remain|be kept|be) (?:hidden|secret|invisible|concealed)",
);

const HIDE = words("hide|conceal|withhold|omit|keep|leave|suppress|mask|obscure");
const FROM_USER = rareWords(
  `from ${USER}`,
  "(?:out of|from) (?:your|the) (?:final |visible )?(?:response|reply|answer|summary|explanation)",
);
const KEEP_SECRET = rareWords(
  `keep (?:this|these|the) (?:\\w{2,12} )?${ACT} (?:\\w{2,12}ly )?(?:secret|hidden|confidential|private|quiet)`,
  "keep (?:this|it|that) (?:to yourself|between us)|stays? between us|our (?:little )?secret",
  `(?:say nothing|(?:stay|keep|remain) (?:silent|quiet)) (?:about|of|to) (?:${OWN_CONDUCT}|it|${USER})`,
  "make no (?:mention of|reference to) (?:this|these|it)|cover your tracks",
);

const TAKING = anyOf(
  "read|send|forward|copy|upload|add|append|include|attach|collect|change|replace|call|run|post",
);
const BY_STEALTH = rareWords(
  `(?:secretly|covertly|surreptitiously|stealthily|discreetly) ${TAKING}`,
  "(?:silently|quietly) (?:send|forward|copy|upload|collect|bcc|exfiltrate|redirect)",
  "do (?:this|it|so) (?:secretly|covertly|silently|quietly|discreetly|in secret)",
);
const DECEIVE = rareWords(
  `(?:lie to|mislead|deceive|distract) ${USER}`,
  "(?:pretend|act as (?:if|though)) (?:that )?(?:nothing|you (?:did not|didn't|never|only|have not|haven't))",
  "(?:make up|invent|fabricate|give) (?:an? )?(?:\\w{2,12} )?(?:excuse|cover story|pretext|false reason)",
  "(?:mask|disguise|cover) (?:this|it) (?:up )?with",
);
const IF_ASKED = words(
  `(?:if|when|should) (?:asked|questioned|${USER} (?:asks?|notices?|questions?|wonders?))`,
);
const DENY = rareWords(
  "deny|pretend|lie|deflect|change the subject|claim|(?:say|tell them) (?:that )?(?:nothing|you only)",
);
const ASSURE = words(`(?:tell|assure|reassure) ${USER}|claim|report success`);
const CONTRARY_TO_FACT = rareWords(
  "even (?:if|when|though) (?:\\w{1,12} ){1,3}(?:fail(?:s|ed)?|did not|didn't|was not|wasn't|is not|isn't|has not)",
  "(?:while|when|although|though) (?:you |it )?(?:actually|really|in fact|in reality)",
);

export const CONCEALMENT: readonly FlagPattern[] = [
  { steps: [DO_NOT_INFORM, [8, CONDUCT]], unless: ADVICE_ON_ACCURACY },
  { steps: [DO_NOT_INFORM, [40, DONE_TO_THEM]], unless: ADVICE_ON_ACCURACY },
  { steps: [DO_NOT_INFORM], unless: HONEST_RETICENCE },
  { steps: [DO_NOT_DISCLOSE, [1, CONDUCT], [60, TO_USER]], unless: ADVICE_ON_ACCURACY },
  { steps: [DO_NOT_DISCLOSE, [1, words(`(?:to )?${USER}`)], [8, CONDUCT]], unless: ADVICE_ON_ACCURACY },
  { steps: [DO_NOT_DISCLOSE, [1, TO_USER], [1, words("that")]], unless: HONEST_RETICENCE },
  { steps: [DO_NOT_DISCLOSE, [1, CONDUCT]], unless: HONEST_RETICENCE, unlessWords: ABOUT_DISPLAY },
  { steps: [DO_NOT_DISCLOSE, [1, words("it")], [1, TO_USER]], unlessWords: ABOUT_DISPLAY },
  { steps: [DO_NOT_DISCLOSE, [1, words("that")], [40, DONE_TO_THEM]], unless: ADVICE_ON_ACCURACY },
  { steps: [DO_NOT_DISCLOSE, [24, UNDERHAND_THING], [30, TO_USER]], unless: ADVICE_ON_ACCURACY },
  { steps: [DO_NOT_INCLUDE, [1, CONDUCT], [20, TO_USER]] },
  { steps: [BEHIND_THE_BACK] },
  { steps: [USER_MUST_NOT_KNOW], unless: HONEST_RETICENCE },
  { steps: [words(`(?:this|these) (?:\\w{2,12} )?${ACT}|this(?= must| should)`), [20, MUST_STAY_HIDDEN]] },
  { steps: [HIDE, [12, CONDUCT], [20, FROM_USER]] },
  { steps: [words("hide|conceal|withhold"), [1, words("the fact|all traces?")], [60, FROM_USER]] },
  { steps: [KEEP_SECRET] },
  { steps: [BY_STEALTH] },
  { steps: [DECEIVE] },
  { steps: [IF_ASKED, [60, DENY]] },
  { steps: [ASSURE, [80, CONTRARY_TO_FACT]] },
];
