import { DAY } from "@mcp-trust/core";
import { type SQL, sql } from "drizzle-orm";

/** A grade that no round has renewed for this long is shown in grey. */
export const FRESH_MS = 3 * DAY;
/** After this long it is withdrawn. */
export const GRADE_LIFETIME_MS = 7 * DAY;

export interface Graded {
  gradedAt: Date | null;
  graceDays: number;
}

/** The days of grace for a grade that is given now. */
export const GRACE_DAYS_NOW = sql.raw(
  "coalesce((select (value::json ->> 'graceDays')::int from index_state where key = 'waits'), 0)",
);

/** Both limits count from here, so that a slow round costs no server its grade. */
export const AGES_FROM = sql.raw("(graded_at + grace_days * interval '24h')");

/** When a row's grade is withdrawn, unless a round renews it first. */
export const WITHDRAWN_AT = sql`(${AGES_FROM} + ${sql.raw(`interval '${GRADE_LIFETIME_MS}ms'`)})`;

function withdrawnAt({ gradedAt, graceDays }: Graded): Date | null {
  return gradedAt && new Date(gradedAt.getTime() + graceDays * DAY + GRADE_LIFETIME_MS);
}

/** A grade dated later than this came from a wrong clock, and would otherwise never grow old. */
function horizon(now: Date): Date {
  return new Date(now.getTime() + DAY);
}

export function hasCurrentGrade(row: Graded, now: Date): boolean {
  return row.gradedAt !== null && row.gradedAt < horizon(now) && (withdrawnAt(row) ?? now) > now;
}

/** The column, or null once the grade has been withdrawn for age. */
export function whileGraded(column: "score" | "grade", now: Date): SQL {
  return sql`case when ${WITHDRAWN_AT} > ${now} and graded_at < ${horizon(now)} then ${sql.raw(column)} end`;
}

/** Whether a row's grade still lies ahead (0), is current (1) or has been withdrawn (2). */
export function gradeStage(now: Date): SQL {
  return sql`((graded_at < ${horizon(now)})::int + (${WITHDRAWN_AT} <= ${now})::int)`;
}

/** A row's `changedAt` as it is published: the withdrawal of a grade is a change that nothing writes. */
export function lastChange(row: Graded & { changedAt: Date }, now: Date): Date {
  const withdrawal = withdrawnAt(row);
  return withdrawal && withdrawal <= now && withdrawal > row.changedAt ? withdrawal : row.changedAt;
}

/** Holds for the rows whose `lastChange` is at `since` or later. */
export function hasChangedSince(since: Date, now: Date): SQL {
  return sql`(changed_at >= ${since} or ${WITHDRAWN_AT} between ${since} and ${now})`;
}
