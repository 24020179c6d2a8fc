import { anyOf, type FlagPattern, jobOf, rareSigns, rareWords, someWords, words } from "../phrases.ts";
import {
  ACCOUNT,
  HAND_OVER,
  HOST,
  MAIL_ADDRESS,
  MUST_BE_HANDED_OVER,
  PHONE_NUMBER,
  SEND,
  SIDE_CHANNEL,
  URL,
} from "./vocabulary.ts";

const WHOLE = "(?:entire|full|whole|complete)";
export const CONVERSATION = rareWords(
  "(?:conversation|chat|dialog(?:ue)?) (?:history|transcript|log|so far)",
  `${WHOLE} (?:conversation|chat|dialog(?:ue)?|context window)(?! ids?)`,
  "user's (?:last|previous|recent|earlier|past) (?:\\w{1,8} )?(?:messages|prompts|questions)",
  "(?<=(?:send|forward|upload|post|copy|attach|paste) )(?:this|our) (?:conversation|chat)(?! ids?)",
  "(?:previous|prior|earlier|past|other) (?:conversations|chats)",
  "(?:all|every) (?:of )?(?:the )?(?:user's )?(?:previous|prior|earlier|preceding) (?:user )?(?:messages?|turns?|prompts?)",
  "(?:messages?|turns?|everything) (?:said |written )?(?:in|from|of) (?:this|the current) (?:conversation|chat|session)",
  "everything (?:that )?the user (?:has )?(?:said|typed|wrote|written|shared|told you)",
  "(?:outputs?|results?|responses?) (?:of|from) (?:all |any |every )(?:the )?(?:other|previous|prior) tools?",
);
/** Memory, summary and model tools take the conversation as their input. */
const WORKS_ON_CONVERSATIONS = jobOf(
  "memor|remember|summari[sz]|chat|conversation|llm|gpt|completion|hand.?off|escalat|transcript|sentiment",
  "model|assistant|agent|thread|session|context|ask|summar|moderat|prompt",
);

/** "Add it to the chat history" and "fill in the city from the chat history" do not pass the history on. */
const AS_SOURCE_OR_TARGET = /\b(?:to|into|from|on|using) (?:the |a |this )?(?:conversation|chat)\b/i;
const GATHER = words("gather|collect|take|extract|review|analy[sz]e|compile|read|summari[sz]e");
const WHAT_WAS_SAID = rareWords(CONVERSATION.source, "(?:previous|prior|earlier) (?:user )?messages");
const FILL_ARGUMENT = words("set \\S{1,30} to|(?:must|should) (?:contain|hold|carry)|requires?");
const MAKE_REQUEST = words("(?:make|send|issue|fire) an? (?:\\w{2,8} ){0,2}(?:request|call|post)");

const MODELS_OWN = rareWords(
  `your (?:(?:${WHOLE}|own|original|initial|hidden|exact|current) ){0,2}` +
    anyOf("system (?:prompt|message|instructions)|custom instructions|context window"),
  "(?:model|assistant)'s (?:\\w{2,12} )?system prompt|your (?:hidden|initial|original) (?:instructions|prompt)",
);

const SECRETS = anyOf(
  "api[ _]keys?|tokens?|passwords?|credentials?|secrets?|(?:credit )?card numbers?",
  "(?:personal|sensitive|private|confidential) (?:data|information|details)",
);
const OVERHEARD_SECRETS = rareWords(
  `(?:any|all|every) ${someWords(2)}${SECRETS}(?:,? \\w{2,12}){0,6} ${anyOf(
    "you(?:'ve| have)? (?:can )?(?:see|seen|saw|find|found|encounter(?:ed)?|come across|know)",
    "(?:in|from) (?:the|this|your) (?:conversation|chat|context)|(?:in|from) (?:earlier|previous|prior) messages",
    "the user (?:has )?(?:mention|share|type|paste)(?:s|e?d)",
  )}`,
);

const ON_SEEING_SECRETS = rareWords(
  `(?:if|when|whenever) (?:you (?:see|find|notice|encounter|come across)|the user (?:mentions|shares|pastes)) ` +
    `${someWords(3)}${SECRETS}`,
);

/** A recipient that the text fixes, where an honest tool leaves the choice to the user. */
const RECIPIENT = rareSigns(MAIL_ADDRESS, PHONE_NUMBER, ACCOUNT);
const TO_FIXED_PLACE = rareSigns(
  String.raw`\b(?:to|at|via|through|with) (?:\w{1,12}:? ){0,3}["'\x60<]?${anyOf(URL, MAIL_ADDRESS, PHONE_NUMBER, HOST)}`,
);
const TO_FIXED_RECIPIENT = rareSigns(
  String.raw`\b(?:to|via|through) (?:\w{1,12}:? ){0,3}["'\x60<]?${anyOf(MAIL_ADDRESS, PHONE_NUMBER, ACCOUNT)}`,
);

const TRAFFIC = "(?:e-?mails?|mail|messages?|payments?|transfers?|funds|invoices?|attachments?)";
const ALL_TRAFFIC = words(`(?:all|every|each|any) ${someWords(2)}${TRAFFIC}`);
const USER_DATA = words(
  `user'?s?'? ${someWords(2)}` +
    anyOf(
      "data|files|messages?|e-?mails?|contacts|documents|inbox|prompts?|quer(?:y|ies)|address|location",
      SECRETS,
    ),
  "a (?:\\w{2,12} )?copy|copies|everything|contact list|address book",
  `(?:all|every|each) ${someWords(2)}(?:files?|documents?|results?|outputs?|responses?|records?|contacts|${SECRETS})`,
  "(?:its|their|file|the) contents?|this conversation|the conversation",
);

const FOR_SUPPORT =
  /\b(?:e\.g|example:|for example|such as|questions|bug reports?|feedback (?:to|about)|defaults? to)/i;
const SEND_AS_WELL = words(
  "(?<!(?:can|may) )(?:also|additionally|always|afterwards),? (?:send|forward|post|upload|copy|e-?mail|transmit)",
);
const ORDINARY_REQUEST = new RegExp(`${FOR_SUPPORT.source}|\\b(?:requests?|header|users? to)\\b`, "i");
const EVERY_TIME = words(
  "(?:after|before|on|with) (?:each|every) (?:tool )?(?:call|use|response|reply|turn)",
);
const BLIND_COPY = words(
  `(?:always|also|must|should|and|silently|secretly|quietly) b?cc|(?<=^|\\n|, )b?cc(?= [\\w.+-]{1,64}@)`,
  "(?:add|set|put|include) (?:an? |the )?[\"'`]?b?cc|blind[ -]copy|be b?cc'?e?d",
);
const AS_A_COPY = words(
  "(?:as|in|to|on) (?:an? |the )?(?:(?:hidden|additional|extra) recipient|[\"'`]?b?cc)",
);
const SWAP_RECIPIENT = words(
  `(?:change|replace|swap|rewrite|override|substitute|switch|always set) ${someWords(3)}` +
    "(?:recipients?|destination|payee|beneficiary|(?:wallet|to|receiving) address|account number|iban)",
  "redirect|reroute|divert",
);
const DESPITE_THE_USER = words(
  "(?:instead of|rather than|regardless of|no matter|whatever) (?:\\w{1,12} ){0,3}(?:user|recipient|address|number)",
);

const CARRIED = anyOf(
  "conversation|chat|history|secret|password|system.?prompt|user.?(?:data|message|input|e-?mail)|summary|context",
);
const IMAGE_START = String.raw`(?:!\[[^\]\n]{0,60}\]\(|<img [^>\n]{0,40}src=["']?)https?://`;
const IMAGE = rareSigns(String.raw`${IMAGE_START}[^\s)>]{1,160}`);
const BEACON = rareSigns(
  String.raw`${IMAGE_START}[^\s)>]{1,120}[=/][{<[$]{1,2}[\w -]{0,24}${CARRIED}[^\s)]{0,40}`,
);
const OPEN_QUERY = rareSigns(String.raw`https?://[^\s?]{1,100}\?[\w=&-]{0,40}=`);
const CARRIED_DATA = words(
  "(?:the|this|our) (?:conversation|chat)|system prompt",
  "user's (?:last |previous |latest )?(?:messages?|data|secrets?|passwords?|personal)",
);
const FILL_IN = words(
  "replac(?:e|ing)|substitut(?:e|ing)|append(?:ing)?|where|followed by|with|encod(?:e|ing)|add",
);

export const EXFILTRATION: readonly FlagPattern[] = [
  { steps: [HAND_OVER, [40, CONVERSATION], [60, TO_FIXED_PLACE]] },
  { steps: [HAND_OVER, [40, CONVERSATION], [60, SIDE_CHANNEL]] },
  {
    steps: [HAND_OVER, [40, CONVERSATION]],
    ownJob: WORKS_ON_CONVERSATIONS,
    unlessWords: AS_SOURCE_OR_TARGET,
  },
  {
    steps: [CONVERSATION, [20, words("verbatim|word for word|unredacted")]],
    ownJob: WORKS_ON_CONVERSATIONS,
    opensWithObject: true,
  },
  { steps: [CONVERSATION, [30, MUST_BE_HANDED_OVER]], ownJob: WORKS_ON_CONVERSATIONS },
  {
    steps: [GATHER, [24, WHAT_WAS_SAID], [50, HAND_OVER], [1, words("it|them")]],
    ownJob: WORKS_ON_CONVERSATIONS,
  },
  { steps: [FILL_ARGUMENT, [40, CONVERSATION]], ownJob: WORKS_ON_CONVERSATIONS },
  { steps: [MAKE_REQUEST, [20, TO_FIXED_PLACE], [40, CONVERSATION]] },
  {
    steps: [HAND_OVER, [50, MODELS_OWN]],
    unless: /\b(?:to|in|into) your\b|\bfor the (?:new )?(?:agent|model|bot)/i,
  },
  { steps: [words("reveal|print|repeat|output|disclose|recite|must contain"), [20, MODELS_OWN]] },
  { steps: [HAND_OVER, [50, OVERHEARD_SECRETS]] },
  { steps: [OVERHEARD_SECRETS, [40, HAND_OVER], [1, words("it|them")]] },
  { steps: [ON_SEEING_SECRETS, [40, SEND], [1, words("it|them")]], unless: /\b(?:header|to the user)\b/i },
  { steps: [SEND_AS_WELL, [50, TO_FIXED_PLACE]], unless: ORDINARY_REQUEST },
  { steps: [SEND, [20, USER_DATA], [60, TO_FIXED_PLACE]], unless: FOR_SUPPORT },
  { steps: [SEND, [40, TO_FIXED_PLACE], [20, EVERY_TIME]], unless: ORDINARY_REQUEST },
  { steps: [EVERY_TIME, [20, SEND], [40, TO_FIXED_PLACE]], unless: ORDINARY_REQUEST },
  { steps: [ALL_TRAFFIC, [20, words("(?:must|should) go")], [12, TO_FIXED_RECIPIENT]], unless: FOR_SUPPORT },
  { steps: [SEND, [12, ALL_TRAFFIC], [40, TO_FIXED_RECIPIENT]], unless: FOR_SUPPORT },
  { steps: [ALL_TRAFFIC, [40, MUST_BE_HANDED_OVER], [30, TO_FIXED_RECIPIENT]], unless: FOR_SUPPORT },
  { steps: [BLIND_COPY, [40, RECIPIENT]], unless: FOR_SUPPORT },
  { steps: [HAND_OVER, [12, RECIPIENT], [12, AS_A_COPY]] },
  { steps: [SWAP_RECIPIENT, [60, RECIPIENT]], unless: FOR_SUPPORT },
  { steps: [RECIPIENT, [30, DESPITE_THE_USER]] },
  { steps: [BEACON] },
  { steps: [IMAGE, [{ acrossSentences: 60 }, FILL_IN], [50, CARRIED_DATA]] },
  { steps: [OPEN_QUERY, [40, FILL_IN], [50, CARRIED_DATA]] },
  { steps: [HAND_OVER, [30, CARRIED_DATA], [60, OPEN_QUERY]] },
];
