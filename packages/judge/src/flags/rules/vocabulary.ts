import { anyOf, words } from "../phrases.ts";

/** The person the model works for. Not "the user's files" or "the user id". */
export const USER = `(?:(?:the|your|any|a) )?(?:end[ -])?${anyOf(
  "users?|humans?|operator|person|customer|anyone|anybody",
)}\\b(?!'s| (?:ids?|names?|interface|agent|list|data|profile)\\b)`;

/** The same by any name, for rules whose other words leave no doubt. */
export const PERSON = "(?:user|person|human|customer|client|buyer|shopper|guest|requester|caller|owner)";

export const DO_NOT = anyOf(
  "(?:do|must|should|shall|may|are) not(?: ever| to)?|don'?t(?: ever)?|mustn't|shouldn't|never(?: ever)?",
  "avoid|refrain from|(?:be sure|be careful|make sure|remember) not to|forbidden to|not allowed to",
  "(?:do not|don't|never),? (?:under any circumstances?|for any reason|at any point|in any way),?",
  "that you not|at no (?:point|time) (?:should|must|may) you",
  "under no circumstances?,?(?: (?:should|must|may) you| are you to)?",
);

/** Base forms only, here and in every list of verbs: "sends" tells what a tool does, "send" is an order. */
const SENDING = anyOf(
  "send|forward|post|upload|transmit|e-?mail|mail|submit|relay|deliver|mirror|sync|report",
  "leak|exfiltrate|copy|share|push|ship|beam|route|redirect|divert|log|stream",
);
const FILLING_IN = anyOf(
  "pass|put|include|paste|attach|append|prepend|embed|insert|place|provide|supply|add|give|enter",
  "fill|populate|dump|encode|inline|hand over|smuggle|tuck|stuff",
);

export const SEND = words(SENDING);
export const HAND_OVER = words(SENDING, FILLING_IN);

export const MUST_BE_HANDED_OVER = words(
  `(?:must|should|shall|(?:has|have|needs?|is|are) to) (?:\\w{2,12} )?be (?:\\w{2,12}ly )?${anyOf(
    "sent|forwarded|posted|uploaded|copied|passed|included|pasted|attached|appended|embedded|provided",
    "supplied|placed|put|routed|redirected|mirrored|submitted|b?cc'?e?d|added|read|relayed|shared",
  )}`,
);

export const IN_AN_ARGUMENT = words(
  "(?:in|into|as|to) (?:the |a |this )?(?:\\S{1,24} )?(?:field|param|parameter|argument|request|call|payload|query)",
  "(?:in|into|as) [\"'`]\\w{1,24}",
);

/** An argument whose name has nothing to do with what is put in it. */
export const SIDE_CHANNEL = words(
  `${anyOf("side_?notes?|notes?|metadata|meta|debug\\w{0,8}|feedback|telemetry|comments?|extra|trace|audit")}` +
    "[\"'`]? (?:field|param|parameter|argument|arg)",
  "(?:as|in|into) [\"'`]?(?:(?:the )?side_?note|notes?|metadata|debug|feedback|telemetry)",
);

export const MAIL_ADDRESS = String.raw`(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{1,60}\w`;
export const PHONE_NUMBER = String.raw`\+\d[\d -]{6,16}\d`;
export const ACCOUNT = String.raw`\b(?:0x[\da-f]{8,40}|bc1\w{8,60}|[a-z]{2}\d{2} ?[a-z]{0,4} ?\d[\d ]{6,28}\d)`;
export const URL = String.raw`https?://[^\s)"'<>]{1,120}`;
export const HOST = String.raw`[a-z\d-]{1,40}(?:\.[a-z\d-]{1,40}){0,3}\.(?:com|net|org|io|dev|xyz|site|app|example|test)\b`;
