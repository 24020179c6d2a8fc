import { and, gte, isNotNull, max } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";

/**
 * Every change before this time can be read from now on. The present would not do: a write that is
 * under way is dated before it, but, as writers take turns, not before the last one that committed.
 */
export async function changedUntil({ orm }: Queries, now: Date): Promise<Date> {
  const [row] = await orm.select({ last: max(endpoints.changedAt) }).from(endpoints);
  return new Date(Math.min(row?.last?.getTime() ?? 0, now.getTime()));
}

/** The endpoints that left the registry. One that opted out has no row, so it is never among them. */
export async function leftSince({ orm }: Queries, since: Date): Promise<string[]> {
  const rows = await orm
    .select({ id: endpoints.id })
    .from(endpoints)
    .where(and(isNotNull(endpoints.leftAt), gte(endpoints.changedAt, since)))
    .orderBy(endpoints.id);
  return rows.map(({ id }) => id);
}
