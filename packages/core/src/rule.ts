import { messageOf } from "./errors.ts";
import { clip, visible } from "./text.ts";

/** Worst first. A broken MUST is an `error`, a SHOULD a `warn`, and anything else `info`. */
export const LEVELS = ["error", "warn", "info"] as const;
export type Level = (typeof LEVELS)[number];

/** Something that a rule saw. It may quote the server. */
export interface Evidence {
  text: string;
  /** Absent when it is about the server or document as a whole. */
  tool?: string;
  /** Narrows the rule's own OWASP ids to those that apply here. */
  owasp?: string[];
  /** Milder than the rule's own. A finding takes the worst level among its evidence. */
  level?: Level;
}

export interface Outcome {
  /** `not_applicable`: the server has nothing that the rule is about. `unknown`: we could not see it. */
  status: "pass" | "fail" | "not_applicable" | "unknown";
  evidence: Evidence[];
  /** These two replace the rule's own. */
  level?: Level;
  fix?: string;
  /** The rule threw. That is our fault, so the status is `unknown`. */
  crashed?: true;
}

/** Data plus a pure function: no network, database or clock. A report adds the texts that it publishes. */
export interface Rule<Facts> {
  /** Public: programs filter by it. */
  id: string;
  level: Level;
  judge(facts: Facts): Outcome;
}

const outcomeOf =
  (status: Outcome["status"]) =>
  (text?: string): Outcome => ({ status, evidence: text === undefined ? [] : [{ text }] });

export const pass = outcomeOf("pass");
export const fail: (text: string) => Outcome = outcomeOf("fail");
export const notApplicable = outcomeOf("not_applicable");
export const unknown = outcomeOf("unknown");

/** Evidence of a fault, or a falsy value for none, as `isWrong && "It is wrong."` gives. */
export type Found = Evidence | string | false | null | undefined;

/** Fails with whatever was found. Give `otherwise` where finding nothing does not prove a pass. */
export function failIf(found: Found | Found[], otherwise: Outcome = pass()): Outcome {
  const faults = [found].flat().flatMap((one) => one || []);
  const evidence = faults.map((one) => (typeof one === "string" ? { text: one } : one));
  return evidence.length > 0 ? { status: "fail", evidence } : otherwise;
}

export function textOf({ evidence }: Outcome): string {
  return evidence.map(({ text }) => text).join("; ");
}

/** The only caller of `judge`, so that a rule that throws spoils its own result and no other. */
export function runRule<Facts>(rule: Rule<Facts>, facts: Facts): Outcome {
  try {
    return rule.judge(facts);
  } catch (error) {
    const cause = visible(clip(messageOf(error), 200));
    return { ...unknown(`Our rule ${rule.id} crashed (${cause}), so it was not checked.`), crashed: true };
  }
}

/** Advice that asks for no change begins with "None", and is not shown as a fix. */
export function asksForChange(fix: string | undefined): fix is string {
  return fix !== undefined && !/^None\b/.test(fix);
}
