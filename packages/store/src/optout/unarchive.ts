import { asArray } from "@mcp-trust/core";
import { eq, sql } from "drizzle-orm";
import { requestAudits } from "../audit/audits-due.ts";
import { type ForeignKey, foreignKeys, writableColumns } from "../db/catalogue.ts";
import type { Queries } from "../db/database.ts";
import { listings, type StoredEntry } from "../db/schema.ts";
import { askMirrorsToReload, noteErasure, writeState } from "../db/state.ts";
import { refreshHosts } from "../schedule/operators.ts";
import { databaseNow } from "../schedule/schedule.ts";
import { rebuildStaleEntries } from "../site/search-entries.ts";
import { archive } from "./schema.ts";

const IS_FREE = sql`not (a.hosts && array(select host from opt_outs))
  and not (a.endpoint_ids && array(select endpoint_id from opt_out_urls))`;

/** Rows archived under one version of their table have the same fields. */
const FIELDS = sql`array(select json_object_keys(a.content::json))`;

type Batch = { table: string; fields: string[] };

/** A column that is newer than the rows takes its default. A row whose parent is gone for good is dropped. */
async function load(tx: Queries, { table, fields }: Batch, keys: ForeignKey[]): Promise<void> {
  const known = (await writableColumns(tx, table)).filter((column) => fields.includes(column));
  if (known.length === 0) return;
  const columns = (prefix: string) =>
    sql.join(
      known.map((column) => sql`${sql.raw(prefix)}${sql.identifier(column)}`),
      sql`, `,
    );
  const hasParents = keys
    .filter(({ child }) => child === table)
    .map(({ column, parent, parentColumn }) => {
      const value = sql`r.${sql.identifier(column)}`;
      return sql` and (${value} is null or exists (
        select from ${sql.identifier(parent)} p where p.${sql.identifier(parentColumn)} = ${value}))`;
    });
  await tx.orm.execute(sql`
    with free as materialized (
      select content from opt_out_archive a
      where table_name = ${table} and ${IS_FREE} and ${FIELDS} = ${sql.param(fields)}::text[]
    )
    insert into ${sql.identifier(table)} (${columns("")}) overriding system value
    select ${columns("r.")} from free, json_populate_record(null::${sql.identifier(table)}, free.content::json) r
    where true ${sql.join(hasParents)} on conflict do nothing`);
}

/** Gives each remote back to its listing, which imports may have rewritten meanwhile. */
async function rejoinListings({ orm }: Queries): Promise<void> {
  const { rows } = await orm.execute<{ name: string; entry: string; position: number }>(sql`
    with free as materialized (select content from opt_out_archive a where table_name = 'listings' and ${IS_FREE})
    select p.* from free, json_to_record(content::json) p (name text, entry text, position int) order by position`);
  for (const { name, entry: archived, position } of rows) {
    const piece: StoredEntry = JSON.parse(archived);
    const [live] = await orm.select().from(listings).where(eq(listings.name, name));
    if (!live || piece.endpointIds.every((id) => live.entry.endpointIds.includes(id))) continue;
    const { server, endpointIds } = live.entry;
    const remotes = asArray(server.remotes).toSpliced(position, 0, ...asArray(piece.server.remotes));
    const entry = {
      ...live.entry,
      server: { ...server, remotes },
      endpointIds: endpointIds.toSpliced(position, 0, ...piece.endpointIds),
    };
    await orm.update(listings).set({ entry, digest: "" }).where(eq(listings.name, name));
  }
}

/** After something on this host was let in again: puts back every row that nothing keeps out any more. */
export async function bringBack(tx: Queries, host: string): Promise<void> {
  const keys = await foreignKeys(tx);
  const { rows } = await tx.orm.execute<Batch>(
    sql`select distinct table_name as "table", ${FIELDS} as fields from opt_out_archive a where ${IS_FREE}`,
  );
  const depth = ({ table }: Batch): number => Number(keys.some(({ child }) => child === table));
  for (const batch of rows.sort((a, b) => depth(a) - depth(b))) await load(tx, batch, keys);
  await rejoinListings(tx);
  await rebuildStaleEntries(tx);
  await tx.orm.execute(sql`delete from ${archive} a where ${IS_FREE}`);
  await refreshHosts(tx, [host]);
  // Its listings, their advisories and the rules may all have changed while it was away.
  await requestAudits(tx, sql`select id from endpoints where host = ${host}`);
  // Only a whole import finds what the registry changed meanwhile.
  await writeState(tx, "relistedAt", await databaseNow(tx));
  await noteErasure(tx);
  if (rows.length > 0) await askMirrorsToReload(tx);
}
