import type { JsonObject } from "@mcp-trust/core";
import { sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { listings } from "../db/schema.ts";
import { inPages } from "../site/reading.ts";
import { packageAdvisories } from "./schema.ts";

/** Null when OSV refused the query. */
type Answer =
  | {
      id: string;
      modified: string;
      aliases: string[] | null;
      affected?: { versions: string[]; hasNoEnd: boolean };
    }[]
  | null;

/** The entries that declare packages, a page at a time. */
export async function* entriesWithPackages({ orm }: Queries): AsyncGenerator<JsonObject[]> {
  const hasPackages = sql`status <> 'deleted' and strpos(entry, '"packages":[{') > 0`;
  const read = (after: string) =>
    orm
      .select()
      .from(listings)
      .where(sql`name > ${after} and ${hasPackages}`)
      .orderBy(listings.name)
      .limit(1000);
  for await (const rows of inPages(read, (row) => row.name)) yield rows.map(({ entry }) => entry.server);
}

export async function readAdvisories(
  { orm }: Queries,
  keys: string[],
): Promise<{ key: string; answer: Answer; isFresh: boolean }[]> {
  if (keys.length === 0) return [];
  const { key, answer } = packageAdvisories;
  const rows = await orm
    .select({ key, answer, isFresh: sql<boolean>`checked_at > now() - interval '1 day'` })
    .from(packageAdvisories)
    .where(sql`key = any(${sql.param(keys)})`);
  return rows.map((row) => ({ ...row, answer: JSON.parse(row.answer) }));
}

/** Each answer replaces the one before it, so that a withdrawn advisory clears. */
export async function saveAdvisories(db: Database, keys: string[], answers: Answer[]): Promise<void> {
  const texts = answers.map((answer) => JSON.stringify(answer));
  await db.write(({ orm }) =>
    orm.execute(sql`
      insert into package_advisories (key, answer)
      select * from unnest(${sql.param(keys)}::text[], ${sql.param(texts)}::text[])
      on conflict (key) do update set answer = excluded.answer, checked_at = now()`),
  );
}

/** An answer outlives a short outage of OSV. After that the package counts as not checked. */
export async function dropStaleAdvisories(db: Database): Promise<void> {
  await db.write(({ orm }) =>
    orm.delete(packageAdvisories).where(sql`checked_at < now() - interval '3 days'`),
  );
}
