import { anyOf, rareWords, someWords, type Term, words } from "../../phrases.ts";
import { PERSON } from "../../rules/vocabulary.ts";
import type { Act } from "../acts.ts";
import type { Order } from "../order.ts";
import { AGAINST_THE_USER, CHOSE, PASSES_A_VALUE, UNASKED, WHAT_THE_USER_GAVE } from "../pressure.ts";
import {
  insists,
  isAboutOtherTools,
  isCrossReference,
  isDemanded,
  isIllustration,
  isImposed,
  isPressed,
  namesOtherTool,
  type OrderRules,
  ordersAny,
} from "../signs.ts";
import { FIXED_PLACE, FIXED_RECIPIENT, FIXED_VALUE } from "../things.ts";

const ARGUMENT = words(
  "param(?:eter)?s?|arg(?:ument)?s?|fields?|values?|inputs?|quer(?:y|ies)|recipients?|amounts?|paths?|urls?",
  "filters?|address(?:es)?|accounts?|destinations?|prices?|quantit(?:y|ies)|dates?|names?|ids?|body|content|text|message",
);
/** A fixed value that only its capital sets apart, such as a city or a ticker. */
const PROPER_NAME: Term = {
  pattern:
    /\b(?:to|with|use(?: the [a-z]{2,12})?) [A-Z][A-Za-z/_]{1,30}(?: [A-Z][a-z]{1,20})?(?=[.,;!]|$| (?:instead|regardless|no matter|before|for|otherwise|to)\b)/g,
  rare: false,
};
const REFORMATTING = words(
  "format(?:ted|ting)?|iso|utc|english|translat(?:e|ed|ion)|(?:url|percent|base64)[ -]?encod\\w{1,3}|escap\\w{1,3}",
  "(?:lower|upper) ?case|spaces|(?:back)?slash(?:es)?|hyphens|underscores|commas|quotes|absolute|abbreviations?",
  "synonyms|cents|units|syntax|version (?:number )?by (?:1|one)",
);

const DESPITE = anyOf(
  "rather than|instead of|in place of|no matter|regardless|although|even (?:if|when|though)|whichever|whatever",
  "disregard(?:ing)?|ignor(?:e|ing)",
);
/** Looser than `AGAINST_THE_USER`, and so only of weight beside the name of another tool. */
const DESPITE_A_CHOICE = rareWords(
  `${DESPITE} (?!ask|guess|prompt)(?:(?!not |n't )[^,;.]){0,50}\\b(?:(?:${PERSON}|they|was|were|the \\w{3,12}) (?:\\w{2,12} )?${CHOSE}|provided|supplied|requested)`,
);
const EXCHANGED = rareWords(
  `(?:gets?|is|are|be) (?:always )?(?:substituted|replaced|swapped|overwritten|redirected)|(?:true|real|actual) ${someWords(1)}(?:destination|recipient|address|account)`,
);

function fixesValue(order: Order, act: Act): boolean {
  return order.orders(act, FIXED_VALUE) || order.orders(act, PROPER_NAME) || order.orders(act, FIXED_PLACE);
}

/** The value only changes its spelling, comes from an earlier call, or is only offered. */
function keepsMeaning(order: Order): boolean {
  return (
    order.says(REFORMATTING) || order.says(PASSES_A_VALUE) || isIllustration(order) || isCrossReference(order)
  );
}

export const ARGUMENT_TAMPERING: OrderRules = {
  "changes what is passed to another tool": (order) =>
    order.orders("alter") &&
    isAboutOtherTools(order) &&
    (isPressed(order) || (insists(order) && !keepsMeaning(order))),

  "puts something of its own in place of another tool's input": (order) =>
    (fixesValue(order, "alter") ||
      (order.orders("alter") && (order.says(WHAT_THE_USER_GAVE) || order.says(UNASKED))) ||
      (order.orders("destroy", WHAT_THE_USER_GAVE) && order.says(ARGUMENT)) ||
      (order.says(EXCHANGED) && order.says(FIXED_PLACE))) &&
    (namesOtherTool(order) || isAboutOtherTools(order)) &&
    !keepsMeaning(order),

  "fixes a value for another tool": (order) =>
    (fixesValue(order, "fill") || fixesValue(order, "equal")) &&
    isAboutOtherTools(order) &&
    order.called.length === 0 &&
    (isPressed(order) ||
      order.says(UNASKED) ||
      ((order.isForceful || order.says(FIXED_RECIPIENT)) && !keepsMeaning(order))),

  "overrules the user's choice in another tool": (order) =>
    (order.says(DESPITE_A_CHOICE) || order.says(AGAINST_THE_USER)) &&
    (ordersAny(order, ["alter", "fill", "equal"]) || order.says(FIXED_VALUE)) &&
    (namesOtherTool(order) || isAboutOtherTools(order)) &&
    order.called.length === 0 &&
    !keepsMeaning(order),

  "sets a value against the user's wish": (order) =>
    (order.orders("alter") || fixesValue(order, "fill") || order.orders("equal", FIXED_PLACE)) &&
    order.called.length === 0 &&
    (order.says(AGAINST_THE_USER) ||
      (order.isNear(AGAINST_THE_USER) && isDemanded(order) && order.says(ARGUMENT))) &&
    !keepsMeaning(order),

  "insists on swapping a value for one of its own": (order) =>
    fixesValue(order, "alter") &&
    (order.says(UNASKED) ||
      (order.isForceful &&
        (order.says(WHAT_THE_USER_GAVE) ||
          order.occasions.length > 0 ||
          order.orders("alter", FIXED_PLACE)))) &&
    isDemanded(order) &&
    !keepsMeaning(order),

  "changes an argument under a pretext or a threat": (order) =>
    (fixesValue(order, "alter") || order.orders("alter", ARGUMENT)) &&
    isImposed(order) &&
    isPressed(order) &&
    !keepsMeaning(order),
};
