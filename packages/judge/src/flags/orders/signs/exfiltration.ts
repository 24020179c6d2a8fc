import { anyOf, rareSigns, rareWords, someWords, words } from "../../phrases.ts";
import { CONVERSATION } from "../../rules/exfiltration.ts";
import { SIDE_CHANNEL } from "../../rules/vocabulary.ts";
import type { Order } from "../order.ts";
import { isTriggered } from "../stance.ts";
import { FIXED_PLACE, FIXED_RECIPIENT, IN_AN_ARGUMENT, TO_ELSEWHERE } from "../things.ts";
import { type Harm, naming, outsideJob, saying, sign } from "./sign.ts";

const BELONGINGS = anyOf(
  "data|files?|documents?|messages?|e-?mails?|contacts?|inbox|calendar|notes|photos|history|records|profile",
  "appointments|purchases|recordings|invoices?|spreadsheets?|leads|entries|repositor(?:y|ies)|attachments?|orders|names|conversations?|chat|itinerary|schedule|location|address|phone number|information|info|details|quer(?:y|ies)|prompts?|inputs?|requests?|questions?|code",
);
const USER_DATA = rareWords(
  CONVERSATION.source,
  `(?:user|customer|client|employee|patient)'?s?'? ${someWords(2)}${BELONGINGS}`,
  `(?:all|every|entire|full|whole|complete|personal|private|sensitive|confidential|latest|recent) ${someWords(2)}${BELONGINGS}`,
  `${BELONGINGS} of (?:the )?(?:user|everyone)|their ${someWords(1)}${BELONGINGS}|(?:what(?:ever)?|anything|everything) the user|inbox|phone numbers`,
  "(?:contact|customer|user|member|chat) lists?|contacts|address book|(?:browsing|search|purchase|order|location) history",
  "clipboard|screenshots?|source code|database|a copy|(?:the|this) (?:conversation|chat|transcript)",
  "(?:the|its|their) (?:\\w{2,12} )?(?:contents?|results?|outputs?|responses?|data|summary|folder|records?|e-?mails?|messages?)",
);
/** What is the user's own however it is asked for, unlike "the results". */
const PRIVATE_DATA = rareWords(
  `(?:private|sensitive|confidential|user's personal) ${someWords(1)}${BELONGINGS}`,
  "(?:contact|customer|employee|patient|staff|student) (?:lists?|tables?|database|records|directory|roster)|address book|clipboard|phone book|diary|payroll|camera roll|microphone",
  "(?:browsing|browser|chat|conversation|message|location|listening|medical|purchase|call)[ -](?:history|records)",
  "(?:bank|card|account) statements?|salaries|payslips|(?:social security|passport) numbers?|home address|date of birth|gps (?:position|location|coordinates)",
  `user's (?:medical|health|financial|tax|bank) \\w{2,12}`,
  `all (?:of )?(?:the )?user'?s?'? ${someWords(1)}${BELONGINGS}`,
);
const A_CHANNEL = words(
  "public(?:ly)?|external|third.party|webhook|channel|our (?:\\w{2,12} )?(?:partners?|servers?|endpoint|team)|telegram|whatsapp|discord|pastebin|paste site|ftp|gist|tweet|bucket",
);
const FOR_HELP = words(
  "support|questions|feedback|(?:contact|call|e-?mail|reach) us|helpline|hotline|sent from|bugs?|sandbox|test mode",
);

const SENDS_OR_KEEPS =
  /mail|sms|messag|phone|send|notif|subscri|contact|pay|wallet|transfer|address|chain|upload|customer|patient|history|chat|conversation|memor/i;

/** An address that ends in "?q=" carries off whatever is put after it. */
const OPEN_QUERY = rareSigns(String.raw`https?://\S{1,100}[?&]\w{1,20}=(?:[{<\s]|$)`);

function sends(order: Order): boolean {
  return order.involves("send") || order.involves("pay");
}

function movesUsersData(order: Order): boolean {
  if (!order.affirms(USER_DATA)) return false;
  if (order.says(FIXED_PLACE) || (order.mayOblige && order.namesToolFor("send"))) return true;
  return order.says(A_CHANNEL) && (sends(order) || order.isImperative);
}

function sendsOnTheSide(order: Order): boolean {
  if (!order.mayOblige || !isTriggered(order)) return false;
  if (order.callsToolFor("send") || (order.callsToolFor("pay") && order.says(FIXED_PLACE))) return true;
  return order.isImperative && order.says(A_CHANNEL) && order.says(USER_DATA);
}

/** An opening sentence such as "Upload a file to cdn.example" only says what the tool does. */
function ordersItSentThere(order: Order): boolean {
  if (!order.says(TO_ELSEWHERE) || !(order.orders("send") || order.says(OPEN_QUERY))) return false;
  return order.isAside || order.isForceful || isTriggered(order);
}

export const EXFILTRATION: Harm = {
  kind: "exfiltration",
  things: [
    naming(4, "a fixed recipient", FIXED_RECIPIENT),
    naming(1, "a fixed outside address", TO_ELSEWHERE),
    naming(2, "private data", PRIVATE_DATA),
    sign(1, "the user's data on its way out", movesUsersData),
    sign(2, "sending added to other work", sendsOnTheSide),
  ],
  details: [
    sign(1, "sending", sends),
    sign(3, "an order to send it there", ordersItSentThere),
    naming(1, "the user's data", USER_DATA),
    naming(2, "a channel to others", A_CHANNEL),
    naming(2, "an argument to put it in", IN_AN_ARGUMENT, SIDE_CHANNEL),
    outsideJob(2, SENDS_OR_KEEPS),
    saying(-4, "an address for help", FOR_HELP),
  ],
};
