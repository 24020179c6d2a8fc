import { type EndpointRecord, summaryOf, verdictDigestOf } from "@mcp-trust/judge/record";
import { eq, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import type { QueryResultRow } from "pg";
import type { Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";
import { GRACE_DAYS_NOW, WITHDRAWN_AT } from "./grade-expiry.ts";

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
  const summary = summaryOf(record);
  const verdictDigest = verdictDigestOf(record);
  // A grade that was withdrawn for age is a change when it comes back, even as the same letter.
  const changedAt = sql`case when verdict_digest = ${verdictDigest}
      and (${WITHDRAWN_AT} <= statement_timestamp() and graded_at <> ${summary.gradedAt}) is not true
    then changed_at else statement_timestamp() end`;
  const graceDays = sql`case when graded_at = ${summary.gradedAt} then grace_days else ${GRACE_DAYS_NOW} end`;
  const summarised = tx.orm
    .update(endpoints)
    .set({ ...summary, verdictDigest, changedAt, graceDays, ...columns })
    .where(eq(endpoints.id, endpointId));
  return tx.prepared<Row>(
    sql`with ${sql.join([saved, ...writes], sql`, `)} ${summarised.getSQL()} returning ${returning}`,
  );
}
