import type { JsonObject } from "@mcp-trust/core";
import { type SQL, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { requestAudits } from "./audits-due.ts";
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

/** The keys of the packages that each name declares. */
export type PackagesByListing = Map<string, string[]>;

/** Stores which packages these listings declare. With `asksOsv`, those that are new to us fall due. */
export async function saveListedPackages(
  db: Database,
  packages: PackagesByListing,
  asksOsv: boolean,
): Promise<void> {
  if (packages.size === 0) return;
  const pairs = [...packages].flatMap(([name, keys]) => keys.map((key) => ({ name, key })));
  const names = sql.param([...packages.keys()]);
  const given = sql`select * from unnest(${sql.param(pairs.map(({ name }) => name))}::text[],
    ${sql.param(pairs.map(({ key }) => key))}::text[]) as given (name, key)`;
  await db.write(async ({ orm }) => {
    await orm.execute(
      sql`delete from listed_packages where name = any(${names}) and (name, key) not in (${given})`,
    );
    await orm.execute(sql`
      insert into listed_packages ${given} where name in (select name from listings where name = any(${names}))
      on conflict do nothing`);
    if (!asksOsv) return;
    await orm.execute(sql`
      insert into package_advisories (key, answer, checked_at)
      select key, 'null', 'epoch' from listed_packages
      where name = any(array(select name from listings where name = any(${names}) and status <> 'deleted'))
      on conflict do nothing`);
  });
}

export interface DuePackage {
  key: string;
  answer: Answer;
  /** The `server.json` of a standing listing that declares it, if there is one. */
  server: JsonObject | null;
}

/** Some of the packages that OSV was not asked about in the last day. */
export async function duePackages({ orm }: Queries, limit: number): Promise<DuePackage[]> {
  const { rows } = await orm.execute<{ key: string; answer: string; entry: string | null }>(sql`
    select key, answer, (
      select entry from listed_packages p join listings using (name) where p.key = a.key and status <> 'deleted' limit 1)
    from package_advisories a where checked_at <= now() - interval '1 day' order by checked_at limit ${limit}`);
  return rows.map(({ key, answer, entry }) => ({
    key,
    answer: JSON.parse(answer),
    server: entry === null ? null : JSON.parse(entry).server,
  }));
}

export async function readAdvisories({ orm }: Queries, keys: string[]): Promise<Map<string, Answer>> {
  if (keys.length === 0) return new Map();
  const rows = await orm
    .select()
    .from(packageAdvisories)
    .where(sql`key = any(${sql.param(keys)})`);
  return new Map(rows.map(({ key, answer }) => [key, JSON.parse(answer)]));
}

/** Runs a statement that returns the keys whose answer it changed, and has their endpoints audited. */
function changeAnswers(db: Database, statement: SQL): Promise<number> {
  return db.write(async (tx) => {
    const keys = (await tx.orm.execute<{ key: string }>(statement)).rows.map(({ key }) => key);
    const names = sql`array(select name from listed_packages where key = any(${sql.param(keys)}))`;
    if (keys.length > 0)
      await requestAudits(tx, sql`select distinct endpoint_id from listed_urls where name = any(${names})`);
    return keys.length;
  });
}

/** Each answer replaces the one before it, so that a withdrawn advisory clears. */
export async function saveAdvisories(db: Database, keys: string[], answers: Answer[]): Promise<void> {
  if (keys.length === 0) return;
  const texts = answers.map((answer) => JSON.stringify(answer));
  await changeAnswers(
    db,
    sql`with saved as (
      insert into package_advisories (key, answer)
      select * from unnest(${sql.param(keys)}::text[], ${sql.param(texts)}::text[])
      on conflict (key) do update set answer = excluded.answer, checked_at = now() returning key, answer)
    select key from saved where answer is distinct from (select answer from package_advisories where key = saved.key)`,
  );
}

/** For packages that no standing listing declares. */
export async function forgetPackages(db: Database, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  await changeAnswers(
    db,
    sql`delete from package_advisories where key = any(${sql.param(keys)}) returning key`,
  );
}

/** An answer outlives a short outage of OSV. After that the package counts as not checked. */
export async function dropStaleAdvisories(db: Database): Promise<void> {
  const dropSome = sql`
    update package_advisories set answer = 'null' where key = any(array(
      select key from package_advisories where answer <> 'null' and checked_at < now() - interval '3 days'
      order by checked_at limit 1000))
    returning key`;
  while ((await changeAnswers(db, dropSome)) > 0);
}
