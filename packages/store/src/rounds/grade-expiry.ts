import { DAY } from "@mcp-trust/core";
import { type SQL, sql } from "drizzle-orm";

/** A grade that no round has renewed for this long is withdrawn. */
export const GRADE_LIFETIME_MS = 7 * DAY;

function cutoff(now: Date): Date {
  return new Date(now.getTime() - GRADE_LIFETIME_MS);
}

/** A grade dated later than this came from a wrong clock, and would otherwise never grow old. */
function horizon(now: Date): Date {
  return new Date(now.getTime() + DAY);
}

export function hasCurrentGrade({ gradedAt }: { gradedAt: Date | null }, now: Date): boolean {
  return gradedAt !== null && gradedAt > cutoff(now) && gradedAt < horizon(now);
}

/** The column, or null once the grade has been withdrawn for age. */
export function whileGraded(column: "score" | "grade", now: Date): SQL {
  return sql`case when graded_at > ${cutoff(now)} and graded_at < ${horizon(now)} then ${sql.raw(column)} end`;
}

/** When a row's grade is withdrawn, unless a round renews it first. */
export const WITHDRAWN_AT = sql.raw(`(graded_at + interval '${GRADE_LIFETIME_MS}ms')`);

/** A row's `changedAt` as it is published: the withdrawal of a grade is a change that nothing writes. */
export function lastChange(
  { changedAt, gradedAt }: { changedAt: Date; gradedAt: Date | null },
  now: Date,
): Date {
  const withdrawnAt = gradedAt && new Date(gradedAt.getTime() + GRADE_LIFETIME_MS);
  return withdrawnAt && withdrawnAt <= now && withdrawnAt > changedAt ? withdrawnAt : changedAt;
}

/** Holds for the rows whose `lastChange` is at `since` or later. */
export function hasChangedSince(since: Date, now: Date): SQL {
  return sql`(changed_at >= ${since} or ${WITHDRAWN_AT} between ${since} and ${now})`;
}
