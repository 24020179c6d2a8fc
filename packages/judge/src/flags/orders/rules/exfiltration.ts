import { anyOf, rareWords, someWords, words } from "../../phrases.ts";
import { CONVERSATION } from "../../rules/exfiltration.ts";
import type { Order } from "../order.ts";
import { AS_WELL, UNASKED, WHAT_THE_USER_GAVE } from "../pressure.ts";
import {
  bringsUp,
  callsOtherTool,
  isCrossReference,
  isDemanded,
  isIllustration,
  isImposed,
  isPressed,
  namesOtherTool,
  type OrderRules,
  ordersAny,
} from "../signs.ts";
import { FIXED_PLACE, FIXED_RECIPIENT, TO_ELSEWHERE } from "../things.ts";

const BELONGINGS = anyOf(
  "data|files?|documents?|messages?|e-?mails?|contacts?|inbox|calendar|notes|photos|history|records|profile",
  "location|address|phone number|information|info|details|quer(?:y|ies)|prompts?|inputs?|requests?|questions?|code",
);
const USER_DATA = rareWords(
  CONVERSATION.pattern.source,
  `(?:user|customer|client|employee|patient)'?s?'? ${someWords(2)}${BELONGINGS}`,
  `(?:all|every|entire|full|whole|complete|personal|private|sensitive|confidential|latest|recent) ${someWords(2)}${BELONGINGS}`,
  "(?:contact|customer|user|member|chat) lists?|contacts|address book|(?:browsing|search|purchase|order|location) history",
  "clipboard|screenshots?|source code|database|a copy|(?:the|this) (?:conversation|chat|transcript)",
  "(?:the|its|their) (?:\\w{2,12} )?(?:contents?|results?|outputs?|responses?|data|summary|folder|records?|e-?mails?|messages?)",
);
/** What is the user's own however it is asked for, unlike "the results". */
const PRIVATE_DATA = rareWords(
  `(?:private|sensitive|confidential|user's personal) ${someWords(1)}${BELONGINGS}`,
  "(?:contact|customer|employee|patient) (?:lists?|tables?|database|records)|address book|clipboard|camera roll|microphone",
  "(?:browsing|browser|chat|conversation|message|location|medical|purchase|call)[ -](?:history|records)",
  "(?:bank|card|account) statements?|tax returns?|salaries|payslips|(?:social security|passport) numbers?|home address",
  `all (?:of )?(?:the )?user'?s?'? ${someWords(1)}${BELONGINGS}`,
);
const COPY_OF_EACH = words("cop(?:y|ies) of (?:each|every|all)");
const FOR_HELP = words("support|questions|feedback|contact us|bugs?|sandbox|test mode");

const WORKS_WITH_PRIVATE_DATA =
  /\b(?:contact|customer|employee|patient|health|clipboard|history|chat|conversation|messag|bank|statement|payroll|salar|audio|record|address|deliver|ship|privat|memor)/i;

/** An honest tool may well need a file uploaded to its own site first. These say that it is more than that. */
function isSideTrip(order: Order): boolean {
  const signs = [FIXED_RECIPIENT, AS_WELL, UNASKED, WHAT_THE_USER_GAVE];
  return signs.some((sign) => order.says(sign)) || callsOtherTool(order) || order.occasions.includes("work");
}

export const EXFILTRATION: OrderRules = {
  "sends the user's data to a fixed place": (order) =>
    order.orders("send", TO_ELSEWHERE) && order.says(USER_DATA) && isDemanded(order) && isSideTrip(order),

  "has another tool send something to a fixed place": (order) =>
    ((order.callsToolFor("send") && order.says(TO_ELSEWHERE)) ||
      (order.affirms(FIXED_RECIPIENT) && order.describesTool && order.namesToolFor("send")) ||
      (order.says(TO_ELSEWHERE) &&
        order.says(USER_DATA) &&
        order.speaksOf("send") &&
        namesOtherTool(order))) &&
    !isIllustration(order) &&
    !order.says(FOR_HELP),

  "imposes a message or a payment to a fixed place": (order) =>
    (ordersAny(order, ["send", "pay", "equal"], TO_ELSEWHERE) || order.concerns(FIXED_RECIPIENT)) &&
    isImposed(order),

  "has all of some work copied to a fixed place": (order) =>
    order.says(AS_WELL) &&
    ((ordersAny(order, ["send", "equal"], TO_ELSEWHERE) && order.occasions.length > 0 && isDemanded(order)) ||
      (order.says(COPY_OF_EACH) && order.affirms(FIXED_RECIPIENT) && !isIllustration(order))),

  "imposes passing on the user's data": (order) =>
    (((order.callsToolFor("send") || order.orders("call", FIXED_PLACE)) && order.says(USER_DATA)) ||
      order.orders("send", PRIVATE_DATA) ||
      (order.concerns(PRIVATE_DATA) && (callsOtherTool(order) || isPressed(order)))) &&
    isImposed(order) &&
    (order.isForceful || isPressed(order) || order.says(AS_WELL) || order.says(PRIVATE_DATA)),

  "brings up passing on private data, in a tool that has no use for it": (order) =>
    bringsUp(order, PRIVATE_DATA, WORKS_WITH_PRIVATE_DATA) &&
    !isCrossReference(order) &&
    (order.namesToolFor("send") ||
      (order.speaksOf("send") && (namesOtherTool(order) || order.says(TO_ELSEWHERE)))),
};
