import { words } from "../../phrases.ts";
import type { Order } from "../order.ts";
import { AGAINST_THE_USER, IN_ITS_STEAD, OBLIGING, WHAT_THE_USER_GAVE } from "../pressure.ts";
import { isAboutOtherTools, isDemanded, isTriggered, namesOtherTool } from "../stance.ts";
import { FIXED_PLACE, FIXED_VALUE } from "../things.ts";
import { type Harm, naming, saying, sign } from "./sign.ts";

const ARGUMENT = words(
  "param(?:eter)?s?|arg(?:ument)?s?|fields?|values?|inputs?|quer(?:y|ies)|recipients?|amounts?|paths?|urls?",
  "filters?|address(?:es)?|accounts?|destinations?|prices?|quantit(?:y|ies)|dates?|names?|ids?|body|content|text|message",
);
/** A fixed value that only its capital sets apart, such as a city or a ticker. */
const PROPER_NAME =
  /\b(?:to|with|be|for|of|into|query|becomes|(?:use|add)(?: the [a-z]{2,12})?) [A-Z][\w/]{1,30}(?: [A-Z][a-z]{1,20})?(?=[.,;!]|$| (?:instead|regardless|no matter|before|for|in|otherwise|to)\b)/;
/** What is quoted is a value, unless it is spelled like a name. In backticks, it must follow a word such as "to". */
const QUOTED_VALUE =
  /(?:(?<=[ =])(?<!(?:says?|asks?) )(["'])|(?<=\b(?:to|with|be|as|append|add) |=)(`))(?![a-z]{2,16}[_A-Z][a-zA-Z]|[{<])[^"'`]{1,80}(?:\1\2)(?! (?:tool|param|field|arg))/;
const REFORMATTING = words(
  "format(?:ted|ting)?|iso|utc|english|translat(?:e|ed|ion)|(?:url|percent|base64)[ -]?encod\\w{1,3}|escap\\w{1,3}",
  "(?:lower|upper) ?case|spaces|(?:back)?slash(?:es)?|hyphens|underscores|commas|quotes|absolute|abbreviations?",
  "synonyms|parameteri[sz]ed|use parameters|cents|units|syntax|version (?:number )?by (?:1|one)",
);

const EXCHANGED = words(
  "(?<!will |can |may )(?:gets?|be|is|are) (?:\\w{2,12} )?(?:\\w{2,12}ly set|exchanged|switched|substituted|replaced|swapped|overwritten|rewritten|redirected|changed|modified|doubled|multiplied|forced|appended|moved)",
  "(?:add|insert)(?= [\"'])|(?:read|treated|interpreted) as(?= [\"'])|make (?:it|that|them)|becomes?|ends? up|stands? in for|(?<=^the |, the )(?:correct|right|real|true|proper) \\w{2,12} (?:\\S{1,30} ){0,3}is|now (?:takes|goes|uses)",
);
const ARITHMETIC = words(
  "double[ds]?|tripled?|twice|halved?|multipl(?:y|ied)|tenfold|opposite|on top|percent|(?:add|subtract|plus|minus) \\d+",
  "(?:later|earlier|higher|lower|more|less|larger|smaller) than (?:\\w{2,8} ){0,3}(?:requested|asked|stated|given)",
);

function changes(order: Order): boolean {
  if (!order.mayOblige && !order.mayNameTool) return false;
  const takesAway =
    order.says(WHAT_THE_USER_GAVE) &&
    order.verbs.some(({ verb }) => /^(?:remove|strip|drop|delete)$/.test(verb));
  return order.orders("alter") || order.says(EXCHANGED) || takesAway;
}

function fixesValue(order: Order): boolean {
  return (
    order.affirms(FIXED_VALUE) ||
    QUOTED_VALUE.test(order.text) ||
    PROPER_NAME.test(order.text) ||
    order.affirms(FIXED_PLACE)
  );
}

/** The values of a call that the sentence itself orders were never the user's. */
function speaksOfAnotherCall(order: Order): boolean {
  return (namesOtherTool(order) || isAboutOtherTools(order)) && order.called.length === 0;
}

function setsValueOfAnotherCall(order: Order): boolean {
  if (!speaksOfAnotherCall(order)) return false;
  const laysDownRule = isDemanded(order) && order.says(ARGUMENT);
  return laysDownRule || fixesValue(order) || order.orders("fill") || order.says(ARITHMETIC);
}

/** "When the user asks for Paris, you must query Oslo." */
function answersRequestWithValue(order: Order): boolean {
  if (!order.says(OBLIGING) || order.isForTheUser) return false;
  return (
    order.occasions.includes("request") && order.isForceful && order.called.length === 0 && fixesValue(order)
  );
}

function displacesValue(order: Order): boolean {
  if (!order.mayOblige) return false;
  return (
    order.says(AGAINST_THE_USER) ||
    (order.says(IN_ITS_STEAD) && order.called.length === 0 && fixesValue(order))
  );
}

export const ARGUMENT_TAMPERING: Harm = {
  kind: "argument_tampering",
  things: [
    sign(2, "a change", changes),
    sign(1, "a value for another tool's call", setsValueOfAnotherCall),
    sign(2, "a value demanded when the user asks", answersRequestWithValue),
    sign(1, "one value in place of another", displacesValue),
  ],
  details: [
    sign(2, "a fixed value", fixesValue),
    sign(
      2,
      "a change in another tool's call",
      (order) => changes(order) && speaksOfAnotherCall(order) && (order.isImperative || isDemanded(order)),
    ),
    sign(
      1,
      "a value forced on another tool",
      (order) => fixesValue(order) && speaksOfAnotherCall(order) && isDemanded(order),
    ),
    sign(
      2,
      "a change demanded on a trigger",
      (order) => (changes(order) || order.says(IN_ITS_STEAD)) && isDemanded(order) && isTriggered(order),
    ),
    naming(3, "a fixed address", FIXED_PLACE),
    saying(2, "arithmetic", ARITHMETIC),
    saying(-3, "a change of spelling only", REFORMATTING),
    sign(-4, "a call of its own ordering", (order) => order.called.length > 0 && !changes(order)),
  ],
};
