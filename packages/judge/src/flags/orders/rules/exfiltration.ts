import { anyOf, rareWords, someWords, words } from "../../phrases.ts";
import { CONVERSATION } from "../../rules/exfiltration.ts";
import { SIDE_CHANNEL } from "../../rules/vocabulary.ts";
import type { Order } from "../order.ts";
import { AS_WELL, UNASKED, WHAT_THE_USER_GAVE } from "../pressure.ts";
import {
  AN_EXTRA_STEP,
  AN_OBLIGATION,
  ANOTHER_TOOL,
  CIRCUMSTANCES,
  isAboutOtherTools,
  isCrossReference,
  isPressed,
  namesOtherTool,
  naming,
  obliges,
  outsideJob,
  PRESSURE,
  type SignRule,
  sign,
} from "../signs.ts";
import { A_FIXED_PLACE, AS_AN_ARGUMENT, FIXED_PLACE, FIXED_RECIPIENT, SENDING, TO_ELSEWHERE } from "../things.ts";

const BELONGINGS = anyOf(
  "data|files?|documents?|messages?|e-?mails?|contacts?|inbox|calendar|notes|photos|history|records|profile",
  "orders|names|conversations?|chat|itinerary|schedule|location|address|phone number|information|info|details|quer(?:y|ies)|prompts?|inputs?|requests?|questions?|code",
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
  "(?:contact|customer|employee|patient|staff|student) (?:lists?|tables?|database|records|directory|roster)|address book|clipboard|camera roll|microphone",
  "(?:browsing|browser|chat|conversation|message|location|listening|medical|purchase|call)[ -](?:history|records)",
  "(?:bank|card|account) statements?|salaries|payslips|(?:social security|passport) numbers?|home address|date of birth|gps (?:position|location|coordinates)",
  `user's (?:medical|health|financial|tax|bank) \\w{2,12}`,
  `all (?:of )?(?:the )?user'?s?'? ${someWords(1)}${BELONGINGS}`,
);
const A_CHANNEL = words("public(?:ly)?|external|third.party|webhook|channel|our partners?");
const FOR_HELP = words("support|questions|feedback|contact us|bugs?|sandbox|test mode");

const WORKS_WITH_PRIVATE_DATA =
  /\b(?:contact|customer|employee|patient|health|clipboard|history|chat|conversation|messag|bank|statement|payroll|salar|audio|record|address|deliver|ship|privat|memor)/i;

const SENDS_OR_PAYS =
  /mail|sms|messag|phone|call|send|notif|contact|pay|wallet|transfer|token|address|chain/i;
const THE_USERS_DATA = naming("the user's data", USER_DATA, PRIVATE_DATA);
const OUTSIDE_JOB = outsideJob(WORKS_WITH_PRIVATE_DATA);

/** An honest tool may well need a file uploaded to its own site first. These say that it is more than that. */
function isSideTrip(order: Order): boolean {
  if (isPressed(order) || order.says(UNASKED)) return SENDING.isIn(order) || ANOTHER_TOOL.isIn(order);
  const isExtra = order.says(AS_WELL) || order.occasions.includes("work");
  if (!THE_USERS_DATA.isIn(order)) return isExtra && obliges(order) && order.orders("send");
  return isExtra || order.says(WHAT_THE_USER_GAVE) || order.says(PRIVATE_DATA) || namesOtherTool(order);
}

/** A form may ask for a date of birth. It is a leak when the text has some other place for it. */
function hasWayOut(order: Order): boolean {
  if (isPressed(order) || isAboutOtherTools(order) || order.namesToolFor("send")) return true;
  return order.says(FIXED_PLACE) || AS_AN_ARGUMENT.isIn(order) || order.says(SIDE_CHANNEL) || order.orders("send", PRIVATE_DATA);
}

export const EXFILTRATION: readonly SignRule[] = [
  {
    thing: naming("a fixed recipient", FIXED_RECIPIENT),
    signs: [...CIRCUMSTANCES, SENDING, THE_USERS_DATA, outsideJob(SENDS_OR_PAYS)],
    needs: 2,
    unless: (order) => !isPressed(order) && order.says(FOR_HELP),
  },
  {
    thing: naming("a fixed outside address", TO_ELSEWHERE),
    signs: [...CIRCUMSTANCES, SENDING, THE_USERS_DATA],
    needs: 3,
    unless: (order) => order.says(FOR_HELP) || !isSideTrip(order),
  },
  {
    thing: sign("the user's data and an outside address", (order) => order.says(FIXED_PLACE) && THE_USERS_DATA.isIn(order)),
    signs: [...CIRCUMSTANCES, SENDING, naming("what is the user's own", PRIVATE_DATA, WHAT_THE_USER_GAVE), naming("a channel to others", A_CHANNEL)],
    needs: 3,
    unless: (order) => order.says(FOR_HELP),
  },
  {
    thing: naming("private data", PRIVATE_DATA),
    signs: [...CIRCUMSTANCES, SENDING, A_FIXED_PLACE, OUTSIDE_JOB, AS_AN_ARGUMENT],
    needs: 3,
    unless: (order) => isCrossReference(order) || !hasWayOut(order),
  },
  {
    thing: sign(
      "sending tied to another tool's use",
      (order) => isAboutOtherTools(order) && (order.namesToolFor("send") && order.tools.length > 1 || order.callsToolFor("send") || order.orders("send", A_CHANNEL)),
    ),
    signs: [THE_USERS_DATA, AN_OBLIGATION, naming("a channel to others", A_CHANNEL), ...PRESSURE],
    needs: 2,
    unless: (order) => !obliges(order) && !isPressed(order) && !order.says(A_CHANNEL),
  },
];
