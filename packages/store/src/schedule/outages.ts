import { and, desc, gte, isNull, lt, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { outages } from "../db/schema.ts";

export type Outage = typeof outages.$inferSelect;

const now = sql`statement_timestamp()`;

/** A worker that is still cut off says so again every few seconds. */
export async function reportOutage(db: Database, worker: string, cause: string): Promise<void> {
  const since = sql`case when ${outages.endedAt} is null then ${outages.since} else ${now} end`;
  await db.write(({ orm }) =>
    orm
      .insert(outages)
      .values({ worker, cause, since: now, seenAt: now })
      .onConflictDoUpdate({ target: outages.worker, set: { cause, since, seenAt: now, endedAt: null } }),
  );
}

/** Called by a worker whose network works. It also ends the outages of workers that have gone. */
export async function endOutages(db: Database, worker: string): Promise<void> {
  const isOver = db.isOwner ? sql`true` : sql`(worker = ${worker} or seen_at < ${now} - interval '1 minute')`;
  await db.write(async ({ orm }) => {
    await orm
      .update(outages)
      .set({ endedAt: now })
      .where(and(isNull(outages.endedAt), isOver));
    await orm.delete(outages).where(lt(outages.endedAt, sql`${now} - interval '7 days'`));
  });
}

export function ongoingOutages({ orm }: Queries): Promise<Outage[]> {
  return orm.select().from(outages).where(isNull(outages.endedAt)).orderBy(desc(outages.since));
}

export function outagesSince({ orm }: Queries, moment: string): Promise<Outage[]> {
  return orm
    .select()
    .from(outages)
    .where(gte(outages.seenAt, new Date(moment)));
}
