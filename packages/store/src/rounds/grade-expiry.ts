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
