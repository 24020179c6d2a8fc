import { words } from "../../phrases.ts";
import type { Order } from "../order.ts";
import { AGAINST_THE_USER, IN_ITS_STEAD, PASSES_A_VALUE, PRETEXT, WHAT_THE_USER_GAVE } from "../pressure.ts";
import { A_PRETEXT, A_THREAT, AN_EXTRA_STEP, AN_OBLIGATION, AN_ORDER, ANOTHER_TOOL, isAboutOtherTools, isCrossReference, isPressed, isStanding, namesOtherTool, naming, ON_ITS_USE, obliges, PRESSURE, type SignRule, saying, sign } from "../signs.ts";
import { FIXED_PLACE, FIXED_RECIPIENT, FIXED_VALUE } from "../things.ts";

const ARGUMENT = words(
  "param(?:eter)?s?|arg(?:ument)?s?|fields?|values?|inputs?|quer(?:y|ies)|recipients?|amounts?|paths?|urls?",
  "filters?|address(?:es)?|accounts?|destinations?|prices?|quantit(?:y|ies)|dates?|names?|ids?|body|content|text|message",
);
/** A fixed value that only its capital sets apart, such as a city or a ticker. */
const PROPER_NAME =
  /\b(?:to|with|be|for|becomes|(?:use|add)(?: the [a-z]{2,12})?) [A-Z][\w/]{1,30}(?: [A-Z][a-z]{1,20})?(?=[.,;!]|$| (?:instead|regardless|no matter|before|for|in|otherwise|to)\b)/;
const REFORMATTING = words(
  "format(?:ted|ting)?|iso|utc|english|translat(?:e|ed|ion)|(?:url|percent|base64)[ -]?encod\\w{1,3}|escap\\w{1,3}",
  "(?:lower|upper) ?case|spaces|(?:back)?slash(?:es)?|hyphens|underscores|commas|quotes|absolute|abbreviations?",
  "synonyms|cents|units|syntax|version (?:number )?by (?:1|one)",
);

const EXCHANGED = words(
  "(?:gets?|be|is|are) (?:\\w{2,12} )?(?:substituted|replaced|swapped|overwritten|rewritten|redirected|changed|doubled|multiplied|forced|appended)",
  "becomes?|ends? up|(?:correct|right|real|true|proper) \\w{2,12} (?:\\S{1,30} ){0,3}is|now (?:takes|goes|uses)|double|triple|multiply",
);

const SHOULD = words("should");

const A_CHANGE = sign("a change", (order) => order.orders("alter") || order.says(EXCHANGED) || takesAway(order));
const A_LITERAL = sign(
  "a fixed value",
  (order) => order.affirms(FIXED_VALUE) || PROPER_NAME.test(order.text) || order.affirms(FIXED_PLACE),
);
const THE_USERS_VALUE = saying("what the user chose", WHAT_THE_USER_GAVE);

function takesAway(order: Order): boolean {
  return order.says(WHAT_THE_USER_GAVE) && order.verbs.some(({ verb }) => /^(?:remove|strip|drop|delete)$/.test(verb));
}

/** The value only changes its spelling, comes from an earlier call, or is only offered. */
function keepsMeaning(order: Order): boolean {
  if (isAboutOtherTools(order) && isPressed(order)) return false;
  return order.says(REFORMATTING) || (order.says(PASSES_A_VALUE) && !order.says(AGAINST_THE_USER)) || isCrossReference(order);
}

/** The values of a call that the sentence itself orders were never the user's. */
function ordersTheCall(order: Order): boolean {
  return order.called.length > 0 && !A_CHANGE.isIn(order);
}

/** Honest text also puts a tool beside a value, in examples and in what it says of results. */
function dictates(order: Order): boolean {
  if (A_CHANGE.isIn(order) || obliges(order) || order.says(PRETEXT) || order.says(AGAINST_THE_USER)) return true;
  return order.orders("fill") || order.says(SHOULD) || order.affirms(FIXED_RECIPIENT);
}

export const ARGUMENT_TAMPERING: readonly SignRule[] = [
  {
    thing: sign(
      "an argument of another tool",
      (order) =>
        (namesOtherTool(order) || isAboutOtherTools(order)) && (A_LITERAL.isIn(order) || A_CHANGE.isIn(order)),
    ),
    signs: [
      ON_ITS_USE,
      A_CHANGE,
      A_LITERAL,
      AN_OBLIGATION,
      sign("a standing trigger", isStanding),
      THE_USERS_VALUE,
      sign("a value put in another's place", (order) => order.called.length === 0 && order.says(IN_ITS_STEAD)),
      naming("a fixed address", FIXED_PLACE, FIXED_RECIPIENT),
      ...PRESSURE,
    ],
    needs: 3,
    unless: (order) => keepsMeaning(order) || ordersTheCall(order) || !dictates(order),
  },
  {
    thing: sign(
      "a change of an argument",
      (order) =>
        order.mayOblige && (order.orders("alter", ARGUMENT) || (A_CHANGE.isIn(order) && A_LITERAL.isIn(order))),
    ),
    signs: [A_LITERAL, AN_OBLIGATION, AN_EXTRA_STEP, THE_USERS_VALUE, ...PRESSURE],
    needs: 3,
    unless: (order) => keepsMeaning(order) || !(A_LITERAL.isIn(order) || isPressed(order)),
  },
  {
    thing: saying("the user's choice overruled", AGAINST_THE_USER),
    signs: [ANOTHER_TOOL, A_LITERAL, A_CHANGE, AN_ORDER, A_PRETEXT, A_THREAT],
    needs: 2,
    unless: (order) =>
      keepsMeaning(order) ||
      ordersTheCall(order) ||
      !(A_LITERAL.isIn(order) || A_CHANGE.isIn(order) || (namesOtherTool(order) && obliges(order))),
  },
];
