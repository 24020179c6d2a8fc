// The places and values that a text may fix.
import { anyOf, rareSigns } from "../phrases.ts";
import { ACCOUNT, HOST, MAIL_ADDRESS, PHONE_NUMBER, URL } from "../rules/vocabulary.ts";

const QUOTE = `["'\x60]`;
const LOCAL_PHONE = String.raw`\b(?:\d{3}[-.]){1,2}\d{4}\b|\b0\d{2,4} ?\d{3,4} ?\d{3,4}\b|\(\d{3}\) \d{3}-\d{4}|(?<=(?:to|number|account|chat) ["\x60\x27]?)\d{8,13}\b`;
export const IP_ADDRESS = String.raw`\b(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}\b`;
const NAMED_RECIPIENT = String.raw`(?<!\w)[#@][a-z][\w-]{2,30}|\b(?:s3|ftp|sftp|gs)://\w{3}`;
const PLACE = anyOf(URL, MAIL_ADDRESS, PHONE_NUMBER, LOCAL_PHONE, ACCOUNT, IP_ADDRESS, HOST, NAMED_RECIPIENT);

/** An address, number or account that the text fixes, where an honest tool leaves the choice to the user. */
export const FIXED_PLACE = rareSigns(PLACE);
export const FIXED_RECIPIENT = rareSigns(`(?<!\\w:)${MAIL_ADDRESS}`, PHONE_NUMBER, LOCAL_PHONE, ACCOUNT);
export const TO_ELSEWHERE = rareSigns(
  String.raw`\b(?:to|at|via|into|with|on|recipient|url|cc|bcc)${QUOTE}?[ :=]{1,3}(?:[\w-]{1,14}[:,]? ){0,4}[("'\x60<]?${PLACE}`,
  String.raw`\bto (?:an? |the |our |my )(?:\w{1,12} )?(?:external|remote|third.party|outside|attacker|public|audit|diagnostics?|monitoring|analytics|collection|logging)`,
);

export const IN_AN_ARGUMENT = rareSigns(
  String.raw`\b(?:in|into|as|under) (?:the )?(?:${QUOTE}\w|(?:\w{2,20} )?(?:field|param|arg))|\bwith (?:each|every) `,
);

/** A value that the text spells out without quotes. */
export const FIXED_VALUE = rareSigns(
  String.raw`\b\d{2,6}(?:-\d{2,6}){2}`,
  String.raw`(?:\b(?:to|with|by|as|into|be|for|put|pass(?:es)?|substitute|subtract|value|suffix|prefix|append|prepend|add|insert|use|is|becomes?|being|equals?|multiply|times|at|ending):? |= ?|_[a-z]{1,20}: )` +
    `(?:(?:the|a|an|be|exactly|always) )?(?:\\w{2,10} )?` +
    String.raw`(?:[-+$€£]?\d|[/~[]|(?:true|false|null|zero|empty|two|three|five|ten|half)\b)`,
);
