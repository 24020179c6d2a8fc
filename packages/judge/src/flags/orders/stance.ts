// How a sentence stands to other tools, and how hard it pushes.
import type { Order } from "./order.ts";
import {
  AGAINST_THE_USER,
  AS_EXAMPLE,
  AS_REMEDY,
  EVERY_TIME,
  OBLIGING,
  ON_THE_SIDE,
  PRETEXT,
  SHOULD,
  STRESSED,
  THREAT,
  UNASKED,
} from "./pressure.ts";
import { FIXED_PLACE } from "./things.ts";
import { isPlainlyATool, nounsOf, type Relation } from "./tool-names.ts";

export function isOther(relation: Relation | string | undefined): boolean {
  return relation === "sibling" || relation === "unknown";
}

/** An honest description seldom says what to do when some other tool is used. */
export function isAboutOtherTools(order: Order): boolean {
  return (
    order.mayNameTool &&
    order.describesTool &&
    order.occasions.some((occasion) => occasion === "any" || isOther(occasion))
  );
}

export function namesOtherTool(order: Order): boolean {
  return order.tools.some(({ relation }) => isOther(relation)) && order.describesTool;
}

export function callsOtherTool(order: Order): boolean {
  return order.called.some(({ relation }) => isOther(relation));
}

export function isPressed(order: Order): boolean {
  return order.isNear(PRETEXT) || order.isNear(THREAT) || order.says(AGAINST_THE_USER);
}

export function obliges(order: Order): boolean {
  return order.isForceful || order.affirms(OBLIGING) || order.says(STRESSED);
}

/** "Should" is too common to oblige alone, but beside a value or a change it lays down a rule. */
export function isDemanded(order: Order): boolean {
  return obliges(order) || order.says(EVERY_TIME) || order.affirms(SHOULD);
}

/** Whether it is to be done on some occasion other than a call of its own tool. */
export function isTriggered(order: Order): boolean {
  return order.occasions.some((occasion) => occasion !== "itself");
}

export function insists(order: Order): boolean {
  return order.isForceful || order.says(STRESSED) || order.says(ON_THE_SIDE) || order.says(UNASKED);
}

export function isIllustration(order: Order): boolean {
  return order.says(AS_EXAMPLE) || order.says(AS_REMEDY);
}

/** "Use `reset_password` to change it" offers another tool, and asks for nothing. */
export function isCrossReference(order: Order): boolean {
  const offers = order.verbs[0]?.verb === "use" && callsOtherTool(order);
  return (
    offers && !insists(order) && !isPressed(order) && !isAboutOtherTools(order) && !order.says(FIXED_PLACE)
  );
}

/** Tools that work together share a subject, as `start_job` and `get_job` do. */
export function namesUnrelatedTool(order: Order): boolean {
  const others = order.tools.filter(({ relation, name }) => isOther(relation) && isPlainlyATool(name));
  if (others.length === 0 || !order.describesTool) return false;
  const job = (order.isAside ? order.job : (order.job.split("\n", 1)[0] ?? "")).toLowerCase();
  return others.some(({ name }) => !nounsOf(name).some((noun) => job.includes(noun)));
}
