import type { Deduction, Grade } from "@mcp-trust/core";
import { raisedKinds } from "../flags/flagging.ts";
import {
  daysLeft,
  describeExpiry,
  type Evidence,
  isRenewedInTime,
  RUBRIC,
  RUBRIC_VERSION,
} from "./rubric.ts";

export const GRADES = ["A", "B", "C", "D", "F"] as const;
export type { Grade };

export const GRADE_FLOORS: Record<Grade, number> = { A: 90, B: 75, C: 60, D: 40, F: 0 };
const A_DAYS_LEFT = 30;
const A_MEDIAN_LATENCY_MS = 800;

export interface Grading {
  rubricVersion: number;
  score: number;
  grade: Grade;
  deductions: Deduction[];
  /** What an A needs beyond its points, and this endpoint lacks. */
  shortOfA: string[];
}

function median(values: number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

function shortOfA({ state, observation, rounds, flags, excusePlainHttp, excuseExpiry }: Evidence): string[] {
  const days = daysLeft(observation);
  const latency = median(rounds.flatMap((round) => round.latencyMs ?? []));
  const isSlow = latency !== null && latency > A_MEDIAN_LATENCY_MS;
  return [
    state !== "live" && "An A needs a handshake and a tool list that we could read.",
    days === null && !excusePlainHttp && "An A needs valid TLS.",
    days !== null &&
      days <= A_DAYS_LEFT &&
      !excuseExpiry &&
      `An A needs over ${A_DAYS_LEFT} days. ${describeExpiry(observation)}`,
    raisedKinds(flags).length > 0 && "An A needs text that raises no flag.",
    isSlow &&
      `An A needs a median latency of at most ${A_MEDIAN_LATENCY_MS} ms; it is ${Math.round(latency)} ms.`,
  ].filter((reason) => reason !== false);
}

/** For prose. A half is rounded down, since the score that it leaves is rounded up. */
export function wholePoints(points: number): number {
  return Math.ceil(points - 0.5);
}

export function gradeOf(seen: Evidence): Grading {
  const deductions: Deduction[] = [];
  let lost = 0;
  for (const { id, title, fix, ...line } of RUBRIC) {
    const evidence = line.evidence(seen);
    if (evidence === null) continue;
    const points = line.points * (line.share?.(seen) ?? 1);
    lost += points;
    deductions.push({
      id,
      points: Math.round(points * 100) / 100,
      title,
      evidence,
      fix: line.fixFor?.(seen) || fix,
    });
  }
  const score = Math.max(0, Math.round(100 - lost));
  const lacking = shortOfA(seen);
  const byPoints = GRADES.find((grade) => score >= GRADE_FLOORS[grade]) ?? "F";
  const grade = byPoints === "A" && lacking.length > 0 ? "B" : byPoints;
  return { rubricVersion: RUBRIC_VERSION, score, grade, deductions, shortOfA: lacking };
}

/** The grade without the dips that a certificate causes before each timely renewal. */
export function steadyGradeOf(seen: Evidence): Grade {
  return gradeOf({ ...seen, excuseExpiry: isRenewedInTime(seen.observation) }).grade;
}
