import { sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { orderOf, type TitledRow, titledRows } from "./browse.ts";

export interface HostSummary {
  host: string;
  listed: number;
  /** How many of its endpoints have left the registry. */
  left: number;
  hasAgent: boolean;
  /** The first few, the listed ones ahead. */
  rows: TitledRow[];
}

type Counted = Omit<HostSummary, "rows"> & { ids: string[] };

/** A host with no endpoint has no summary. */
export async function hostSummaries(
  db: Queries,
  hosts: string[],
  now: Date,
  limit: number,
): Promise<HostSummary[]> {
  const { rows } = await db.orm.execute<{ [Key in keyof Counted]: Counted[Key] }>(sql`
    select name as host, counted.*, (select count(*) > 0 from agents where agents.host = given.name) as "hasAgent"
    from unnest(${sql.param(hosts)}::text[]) as given (name), lateral (
      select count(*) filter (where left_at is null)::int as listed, count(left_at)::int as "left",
        (array_agg(id order by left_at is not null, ${orderOf("best", now)}))[1:${limit}] as ids
      from endpoints where host = name
    ) counted where ids is not null`);
  const ids = rows.flatMap((row) => row.ids);
  const byId = new Map((await titledRows(db, ids)).map((row) => [row.id, row]));
  return rows.map(({ ids: own, ...counts }) => ({
    ...counts,
    rows: own.flatMap((id) => byId.get(id) ?? []),
  }));
}

export type Named = "hosts" | "listings" | "operators";

/** How many hosts or registry names an export reads at a time. */
export const NAMES_AT_ONCE = 200;

export async function namesBeginning({ orm }: Queries, table: Named, start: string): Promise<string[]> {
  const query = sql`select name from ${sql.raw(table)} where starts_with(name, ${start})`;
  return (await orm.execute<{ name: string }>(query)).rows.map(({ name }) => name);
}
