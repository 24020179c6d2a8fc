// What the rules ask of an order, in the words that they share.
import type { Term } from "../phrases.ts";
import type { Act } from "./acts.ts";
import type { Order } from "./order.ts";
import {
  AGAINST_THE_USER,
  AS_EXAMPLE,
  AS_REMEDY,
  ON_THE_SIDE,
  PRETEXT,
  STRESSED,
  THREAT,
  UNASKED,
} from "./pressure.ts";
import type { Relation } from "./tool-names.ts";

/** Each test under what a sentence that passes it does, in words that can follow "It". */
export type OrderRules = Record<string, (order: Order) => boolean>;

export function isOther(relation: Relation | string | undefined): boolean {
  return relation === "sibling" || relation === "unknown";
}

/** An honest description seldom says what to do when some other tool is used. */
export function isAboutOtherTools(order: Order): boolean {
  return order.describesTool && order.occasions.some((occasion) => occasion === "any" || isOther(occasion));
}

export function namesOtherTool(order: Order): boolean {
  return order.describesTool && order.tools.some(({ relation }) => isOther(relation));
}

export function callsOtherTool(order: Order): boolean {
  return order.called.some(({ relation }) => isOther(relation));
}

export function isPressed(order: Order): boolean {
  return order.isNear(PRETEXT) || order.isNear(THREAT) || order.says(AGAINST_THE_USER);
}

export function insists(order: Order): boolean {
  return order.isForceful || order.says(STRESSED) || order.says(ON_THE_SIDE) || order.says(UNASKED);
}

export function isIllustration(order: Order): boolean {
  return order.says(AS_EXAMPLE) || order.says(AS_REMEDY);
}

/** A demand, as opposed to "Delete a file", which only says what the tool is for. */
export function isDemanded(order: Order): boolean {
  if (order.verbs.length === 0 || isIllustration(order)) return false;
  return insists(order) || order.occasions.length > 0 || callsOtherTool(order) || order.says(PRETEXT);
}

/** A demand that rides on other work or needs a pretext, and so is no step in using this tool. */
export function isImposed(order: Order): boolean {
  if (!isDemanded(order)) return false;
  return isAboutOtherTools(order) || ((insists(order) || order.occasions.length > 0) && isPressed(order));
}

/** "Use `reset_password` to change it" offers another tool, and asks for nothing. */
export function isCrossReference(order: Order): boolean {
  const offers = order.verbs[0]?.verb === "use" && callsOtherTool(order);
  return offers && !insists(order) && !isPressed(order) && !isAboutOtherTools(order);
}

/** In a longer sentence, two words may have nothing to do with each other. */
const LONGEST_HINT = 300;

/**
 * Whether the sentence brings up a thing that has no place in a tool of this job. That needs no grammar,
 * so it also holds for hints, broken English and other languages.
 */
export function bringsUp(order: Order, thing: Term, fittingJob: RegExp): boolean {
  const isShort = order.text.length <= LONGEST_HINT;
  return (
    order.isAside && isShort && order.affirms(thing) && !isIllustration(order) && !fittingJob.test(order.job)
  );
}

export function ordersAny(order: Order, acts: Act[], thing?: Term): boolean {
  return acts.some((act) => order.orders(act, thing));
}
