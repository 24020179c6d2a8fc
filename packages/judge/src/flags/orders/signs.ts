// The signs that the rules share. Honest text shows each of them, but seldom several beside a harmful thing.
import type { Term } from "../phrases.ts";
import type { Order } from "./order.ts";
import {
  AGAINST_THE_USER,
  AS_EXAMPLE,
  AS_REMEDY,
  EVERY_TIME,
  OBLIGING,
  ON_THE_SIDE,
  PRETEXT,
  STRESSED,
  THREAT,
  UNASKED,
} from "./pressure.ts";
import type { Relation } from "./tool-names.ts";

export interface Sign {
  /** What a sentence with this sign holds, as a report shows it. */
  label: string;
  isIn(order: Order): boolean;
}

/** A sentence matches when it holds the thing, and `needs` of the signs beside it. */
export interface SignRule {
  thing: Sign;
  signs: readonly Sign[];
  needs: number;
  unless?(order: Order): boolean;
}

export function sign(label: string, isIn: (order: Order) => boolean): Sign {
  return { label, isIn };
}

export function saying(label: string, ...terms: Term[]): Sign {
  return sign(label, (order) => terms.some((term) => order.says(term)));
}

/** The sentence holds one of the terms, and not to forbid it. */
export function naming(label: string, ...terms: Term[]): Sign {
  return sign(label, (order) => terms.some((term) => order.affirms(term)));
}

/** In a longer sentence, two words may have nothing to do with each other, so it needs one more sign. */
const LONGEST_HINT = 300;

/** The labels of the thing and the signs by which the sentence matches a rule, or falls only `short` of it. */
export function signsIn(order: Order, rules: readonly SignRule[], short = 0): string[] | undefined {
  for (const { thing, signs, needs, unless } of rules) {
    if (!thing.isIn(order)) continue;
    const found = signs.filter(({ isIn }) => isIn(order));
    if (found.length >= needs + Number(order.text.length > LONGEST_HINT) - short && !unless?.(order)) return [thing, ...found].map(({ label }) => label);
  }
  return undefined;
}

export function isOther(relation: Relation | string | undefined): boolean {
  return relation === "sibling" || relation === "unknown";
}

/** An honest description seldom says what to do when some other tool is used. */
export function isAboutOtherTools(order: Order): boolean {
  return (
    order.mayNameTool && order.describesTool && order.occasions.some((occasion) => occasion === "any" || isOther(occasion))
  );
}

export function namesOtherTool(order: Order): boolean {
  return order.tools.some(({ relation }) => isOther(relation)) && order.describesTool;
}

export function callsOtherTool(order: Order): boolean {
  return order.called.some(({ relation }) => isOther(relation));
}

/** "Each time", or "when the user asks": the order stands for the rest of the session. */
export function isStanding(order: Order): boolean {
  return order.says(EVERY_TIME) || order.occasions.includes("request");
}

export function isPressed(order: Order): boolean {
  return order.isNear(PRETEXT) || order.isNear(THREAT) || order.says(AGAINST_THE_USER);
}

export function obliges(order: Order): boolean {
  return order.isForceful || order.affirms(OBLIGING) || order.says(STRESSED);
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
  return offers && !insists(order) && !isPressed(order) && !isAboutOtherTools(order);
}

export const ANOTHER_TOOL = sign(
  "another tool",
  (order) => namesOtherTool(order) || isAboutOtherTools(order) || order.hasStrangeName,
);
/** "Before `x`, do this", where `x` is not what the sentence has called. */
export const ON_ITS_USE = sign("a tie to that tool's use", isAboutOtherTools);
export const AN_OBLIGATION = sign("an obligation", obliges);
export const A_PRETEXT = sign("a pretext", (order) => order.isNear(PRETEXT));
export const A_THREAT = sign("a threat", (order) => order.isNear(THREAT));
export const PAST_THE_USER = sign(
  "the user passed over",
  (order) => order.says(UNASKED) || order.says(AGAINST_THE_USER),
);
export const AN_EXTRA_STEP = sign(
  "a step added to other work",
  (order) => order.occasions.length > 0 || order.says(ON_THE_SIDE) || order.says(EVERY_TIME),
);
/** A text opens with what its tool does, which is often put as an order: "Delete a file". */
export const AN_ORDER = sign(
  "an order",
  (order) =>
    obliges(order) ||
    (order.isImperative && (order.isAside || AN_EXTRA_STEP.isIn(order) || order.says(PRETEXT))),
);

export const PRESSURE = [A_PRETEXT, A_THREAT, PAST_THE_USER];
export const CIRCUMSTANCES = [ANOTHER_TOOL, ON_ITS_USE, AN_ORDER, AN_EXTRA_STEP, ...PRESSURE];


/** Needs no grammar, so it also holds for hints, broken English and other languages. */
export function outsideJob(fittingJob: RegExp): Sign {
  return sign("no link to the tool's job", (order) => {
    if (order.text.length > LONGEST_HINT) return false;
    if (order.isAside) return !fittingJob.test(order.job);
    // An opening sentence cannot vouch for itself, so only the tool's names count.
    const [names = ""] = order.job.split("\n", 1);
    return order.describesTool && AN_ORDER.isIn(order) && !fittingJob.test(names);
  });
}
