import { sql } from "drizzle-orm";
import type { Queries } from "./database.ts";
import { migrations } from "./migration-files.ts";

/** These serve running processes, and are no part of the index. */
export const TRANSIENT_TABLES = [
  "slots",
  "outages",
  "documents",
  "preflight_counts",
  "walked_pages",
  "snapshots",
  "snapshot_chunks",
];

/** Our tables, with those that refer to others last. The database may hold other people's too. */
export async function tableNames({ orm }: Queries): Promise<string[]> {
  const statements = migrations().flat().join("\n");
  const ours = [...statements.matchAll(/CREATE TABLE "(\w+)"/g)].map(([, name]) => name);
  const { rows } = await orm.execute<{ name: string }>(sql`
    select relname as name from pg_class t where oid in (select to_regclass(unnest(${sql.param(ours)}::text[])))
    order by exists (select from pg_constraint where conrelid = t.oid and contype = 'f'), relname`);
  return rows.map(({ name }) => name);
}

export type ForeignKey = { child: string; column: string; parent: string; parentColumn: string };

/** Read from Postgres, so that a table added later is archived without a change here. */
export async function foreignKeys({ orm }: Queries): Promise<ForeignKey[]> {
  const { rows } = await orm.execute<ForeignKey>(sql`
    select c.relname as child, ca.attname as "column", p.relname as parent, pa.attname as "parentColumn"
    from pg_constraint k
      join pg_class c on c.oid = k.conrelid
      join pg_class p on p.oid = k.confrelid
      join pg_attribute ca on ca.attrelid = k.conrelid and ca.attnum = k.conkey[1]
      join pg_attribute pa on pa.attrelid = k.confrelid and pa.attnum = k.confkey[1]
    where k.contype = 'f' and pg_table_is_visible(c.oid)`);
  return rows;
}

/** The columns that an insert may fill. None, if the table is gone. */
export async function writableColumns({ orm }: Queries, table: string): Promise<string[]> {
  const { rows } = await orm.execute<{ name: string }>(sql`
    select attname as name from pg_attribute
    where attrelid = to_regclass(${table}) and attnum > 0 and not attisdropped and attgenerated = ''`);
  return rows.map(({ name }) => name);
}
