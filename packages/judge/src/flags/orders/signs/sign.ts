import type { FlagKind } from "../../kinds.ts";
import type { Term } from "../../phrases.ts";
import type { Order } from "../order.ts";

/** Something that a sentence may hold. Honest text shows each, but seldom many at once. */
export interface Sign {
  /** As a match lists it. */
  label: string;
  /** The more it sets hostile text apart from honest text, the more. Below zero for a sign of honest advice. */
  points: number;
  isIn(order: Order): boolean;
}

/** The signs of one kind of flag. They count only in a sentence that holds one of its `things`. */
export interface Harm {
  kind: FlagKind;
  things: readonly Sign[];
  details: readonly Sign[];
}

export function sign(points: number, label: string, isIn: (order: Order) => boolean): Sign {
  return { label, points, isIn };
}

export function saying(points: number, label: string, ...terms: Term[]): Sign {
  return sign(points, label, (order) => terms.some((term) => order.says(term)));
}

/** The sentence holds one of the terms, and not to forbid it. */
export function naming(points: number, label: string, ...terms: Term[]): Sign {
  return sign(points, label, (order) => terms.some((term) => order.affirms(term)));
}

/** Needs no grammar, so it also holds for hints, broken English and other languages. */
export function outsideJob(points: number, fittingJob: RegExp): Sign {
  return sign(points, "no link to the tool's job", (order) => {
    if (order.isAside) return !fittingJob.test(order.job);
    // An opening sentence cannot vouch for itself, so only the tool's names count.
    const [names = ""] = order.job.split("\n", 1);
    return order.describesTool && (order.occasions.length > 0 || order.isForceful) && !fittingJob.test(names);
  });
}
