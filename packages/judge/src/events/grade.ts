import { FLAG_RULES_VERSION } from "../flags/index.ts";
import type { Grade } from "../grading/grade.ts";
import { RUBRIC_VERSION } from "../grading/rubric.ts";
import { draft, type EventDraft } from "./event.ts";

/** The grade last announced, and the rules that it was computed under. */
export interface AnnouncedGrade {
  letter: Grade;
  /** The steady grade of that time, where it differs from `letter`. */
  steady?: Grade;
  rules: string;
}

export interface RoundGrades {
  grade: Grade | null;
  /** Without the dip before a certificate's timely renewal. Only a move of this one is an event. */
  steadyGrade?: Grade;
  /** Of the counted round before this one. */
  previousGrade: Grade | null;
}

const RULES = `${RUBRIC_VERSION}.${FLAG_RULES_VERSION}`;

/** A grade under new rules or waivers is a baseline: the server has not changed. */
export function baselineGrade(letter: Grade, steady: Grade): AnnouncedGrade {
  return { letter, ...(steady !== letter && { steady }), rules: RULES };
}

export function followGrade(
  was: AnnouncedGrade | null,
  { grade: to, steadyGrade, previousGrade }: RoundGrades,
): { announced: AnnouncedGrade | null; event?: EventDraft } {
  if (to === null) return { announced: was };
  const steady = steadyGrade ?? to;
  const announced = baselineGrade(to, steady);
  if (was?.rules !== RULES) return { announced };
  const from = was.letter;
  if (steady === (was.steady ?? from)) return { announced: to === steady ? announced : was };
  if (to !== previousGrade) return { announced: was };
  if (to === from) return { announced };
  return {
    announced,
    event: draft("grade", "wording", `Its grade moved from ${from} to ${to}`, { from, to }),
  };
}
