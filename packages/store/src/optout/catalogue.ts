import { sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";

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
