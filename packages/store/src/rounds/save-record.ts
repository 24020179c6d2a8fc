import { type EndpointRecord, summaryOf } from "@mcp-trust/judge/record";
import { eq, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import type { QueryResultRow } from "pg";
import type { Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";

/** What a round adds to the same statement, so that it costs no further round trip. */
export interface Additions {
  columns?: PgUpdateSetSource<typeof endpoints>;
  /** More `name as (...)` parts for the `with` clause. */
  writes?: SQL[];
  returning?: SQL;
}

/** The only writer of a record. It writes the summary in the endpoint's row too, so that the two agree. */
export function saveRecord<Row extends QueryResultRow>(
  tx: Queries,
  endpointId: string,
  record: EndpointRecord,
  { columns, writes = [], returning = sql`id` }: Additions = {},
): Promise<Row[]> {
  const saved = sql`saved as (
    insert into records values (${endpointId}, ${JSON.stringify(record)})
    on conflict (endpoint_id) do update set record = excluded.record)`;
  const summarised = tx.orm
    .update(endpoints)
    .set({ ...summaryOf(record), ...columns })
    .where(eq(endpoints.id, endpointId));
  return tx.prepared<Row>(
    sql`with ${sql.join([saved, ...writes], sql`, `)} ${summarised.getSQL()} returning ${returning}`,
  );
}
