// Whatever changes an input of the listing findings asks for an audit in the same transaction, so that none is lost.

import { type SQL, sql } from "drizzle-orm";
import { inPages } from "../db/batches.ts";
import type { Database, Queries } from "../db/database.ts";
import { readState, writeState } from "../db/state.ts";
import { type ListingRow, listingsOf } from "../site/reading.ts";

export interface DueAudit {
  id: string;
  token: string;
}

export interface ListedEndpoint extends DueAudit {
  host: string;
  /** Deleted ones too. */
  listings: ListingRow[];
}

/** `ids` is a query that gives each endpoint once. */
export async function requestAudits({ orm }: Queries, ids: SQL): Promise<void> {
  await orm.execute(sql`
    insert into audits_due (endpoint_id) ${ids} on conflict (endpoint_id) do update set token = excluded.token`);
}

/** Asks for every endpoint's audit, unless that was last done under the same `rules`. */
export async function requestAuditsUnder(db: Database, rules: string, signal: AbortSignal): Promise<void> {
  if ((await readState(db, "listingAudit")) === rules) return;
  const read = async (after: string): Promise<string[]> => {
    const query = sql`select id from endpoints where id > ${after} order by id limit 1000`;
    return (await db.orm.execute<{ id: string }>(query)).rows.map(({ id }) => id);
  };
  for await (const ids of inPages(read, (id) => id)) {
    if (signal.aborted) return;
    await db.write((tx) =>
      requestAudits(tx, sql`select id from endpoints where id = any(${sql.param(ids)})`),
    );
  }
  await db.write((tx) => writeState(tx, "listingAudit", rules));
}

/** The endpoints whose audit is due, a page at a time. */
export async function* dueAudits(db: Queries): AsyncGenerator<ListedEndpoint[]> {
  type Row = { id: string; token: string; host: string };
  const read = async (after: string): Promise<Row[]> => {
    const { rows } = await db.orm.execute<Row>(sql`
      select endpoint_id as id, token, (select host from endpoints where id = endpoint_id)
      from audits_due where endpoint_id > ${after} order by endpoint_id limit 500`);
    return rows;
  };
  for await (const rows of inPages(read, (row) => row.id)) {
    const listings = await listingsOf(
      db,
      rows.map(({ id }) => id),
    );
    yield rows.map((row) => ({ ...row, listings: listings.get(row.id) ?? [] }));
  }
}

/** One that was asked for again since it was read stays due. */
export async function endAudits({ orm }: Queries, done: DueAudit[]): Promise<void> {
  await orm.execute(sql`
    delete from audits_due where endpoint_id = any(${sql.param(done.map(({ id }) => id))})
      and token = any(${sql.param(done.map(({ token }) => token))}::uuid[])`);
}
