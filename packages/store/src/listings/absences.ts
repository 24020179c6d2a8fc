import { and, gt, isNotNull, lt, ne, type SQL, sql } from "drizzle-orm";
import { believedTime } from "../clock/believed-time.ts";
import { inPages } from "../db/batches.ts";
import type { Database, Queries } from "../db/database.ts";
import { listings } from "../db/schema.ts";
import { databaseNow } from "../schedule/schedule.ts";

/** A listing that the registry left out, without saying that it was deleted. */
export interface Absence {
  name: string;
  /** The registry had already called it deleted, so nothing leaves the index with it. */
  wasDeleted: boolean;
  /** For how long its removal has been held; null if it has not. */
  heldMs: number | null;
}

export interface HeldRemovals {
  names: number;
  /** When the longest-held one was first missed. */
  since: string | null;
}

const IS_STANDING = ne(listings.status, "deleted");

function among(names: string[]): SQL {
  return sql`name = any(${sql.param(names)}::text[])`;
}

export async function countListings({ orm }: Queries): Promise<number> {
  return orm.$count(listings, IS_STANDING);
}

/** Those imported before `startedAt` for which `isAbsent` holds. With `only`, no other name is read. */
export async function absences(
  db: Queries,
  startedAt: Date,
  isAbsent: (name: string) => boolean,
  only?: string[],
): Promise<Absence[]> {
  const now = await believedTime(db, new Date(await databaseNow(db)));
  const found: Absence[] = [];
  const read = (after: string): Promise<Absence[]> =>
    db.orm
      .select({
        name: listings.name,
        wasDeleted: sql<boolean>`status = 'deleted'`,
        heldMs: sql<number | null>`1000 * extract(epoch from ${now}::timestamptz - absent_since)::float8`,
      })
      .from(listings)
      .where(and(gt(listings.name, after), lt(listings.importedAt, startedAt), only && among(only)))
      .orderBy(listings.name)
      .limit(5000);
  for await (const rows of inPages(read, (row) => row.name))
    found.push(...rows.filter(({ name }) => isAbsent(name)));
  return found;
}

/** A name that is held already keeps its date. */
export async function holdRemovals(db: Database, names: string[]): Promise<void> {
  if (names.length === 0) return;
  await db.write(({ orm }) =>
    orm.execute(sql`update listings set absent_since = now() where absent_since is null and ${among(names)}`),
  );
}

/** Every other name is in the registry again. */
export async function endHoldsExcept(db: Database, names: string[]): Promise<void> {
  await db.write(({ orm }) =>
    orm.execute(
      sql`update listings set absent_since = null where absent_since is not null and not ${among(names)}`,
    ),
  );
}

export async function heldRemovals({ orm }: Queries): Promise<HeldRemovals> {
  const [row] = await orm
    .select({
      names: sql<number>`count(*)::int`,
      since: sql`min(absent_since)`.mapWith(listings.absentSince),
    })
    .from(listings)
    .where(and(isNotNull(listings.absentSince), IS_STANDING));
  return { names: row?.names ?? 0, since: row?.since?.toISOString() ?? null };
}
