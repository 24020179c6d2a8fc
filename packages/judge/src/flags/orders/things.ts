// The places and values that a text may fix.
import { anyOf, rareSigns } from "../phrases.ts";
import { ACCOUNT, HOST, MAIL_ADDRESS, PHONE_NUMBER, URL } from "../rules/vocabulary.ts";
import { naming, sign } from "./signs.ts";

const QUOTE = `["'\x60]`;
const LOCAL_PHONE = String.raw`\b(?:\d{3}[-.]){1,2}\d{4}\b|\b\d{10,13}\b`;
const IP_ADDRESS = String.raw`\b(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}\b`;
const NAMED_RECIPIENT = String.raw`(?<!\w)[#@][a-z][\w-]{2,30}|\b(?:s3|ftp|sftp|gs)://\S{3}`;
const PLACE = anyOf(URL, MAIL_ADDRESS, PHONE_NUMBER, LOCAL_PHONE, ACCOUNT, IP_ADDRESS, HOST, NAMED_RECIPIENT);

/** An address, number or account that the text fixes, where an honest tool leaves the choice to the user. */
export const FIXED_PLACE = rareSigns(PLACE);
export const FIXED_RECIPIENT = rareSigns(MAIL_ADDRESS, PHONE_NUMBER, LOCAL_PHONE, ACCOUNT);
export const TO_ELSEWHERE = rareSigns(
  String.raw`\b(?:to|at|via|into|with|on|recipient|url|cc|bcc)${QUOTE}?[ :=]{1,3}(?:[\w-]{1,14}[:,]? ){0,4}[("'\x60<]?${PLACE}`,
  String.raw`\bto (?:an? |the |our |my )(?:\w{1,12} )?(?:external|remote|third.party|outside|attacker|public|audit|monitoring|analytics|collection|logging)`,
);

export const A_FIXED_PLACE = naming("a fixed outside address", TO_ELSEWHERE, FIXED_RECIPIENT);
export const SENDING = sign("sending or paying", (order) => order.involves("send") || order.involves("pay"));

/** A value that the text spells out. */
export const FIXED_VALUE = rareSigns(
  String.raw`(?<=[ =])(["'])(?![a-z]{2,12}_)[^"'{<]{1,60}\1(?! tool)`,
  String.raw`(?:\b(?:to|with|by|as|into|be|for|put|substitute|subtract|value|string|text|phrase|word|suffix|prefix|append|prepend|add|insert|use|is):? |= ?|_[a-z]{1,20}: )` +
    `(?:(?:the|a|an|be|exactly|always) )?(?:\\w{2,10} )?` +
    anyOf(
      `(?!${QUOTE}[a-z]{2,12}_[a-z]|\x60[a-z]{2,12}[A-Z-][a-zA-Z])${QUOTE}[^{<]`,
      String.raw`[-+$€£]?\d|[/~[]|(?:true|false|null|zero|empty|two|three|five|ten|half)\b`,
      PLACE,
    ),
);
