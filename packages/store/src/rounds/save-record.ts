import { type EndpointRecord, summaryOf, verdictDigestOf } from "@mcp-trust/judge/record";
import { and, eq, fillPlaceholders, type Query, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import type { QueryResultRow } from "pg";
import { compile, type Orm, type Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";
import { GRACE_DAYS_NOW, WITHDRAWN_AT } from "./grade-expiry.ts";

/** Stands for a value that each save supplies. */
export const given = (name: string): SQL => sql`${sql.placeholder(name)}`;

/** What a round adds to the same statement, so that it costs no further round trip. */
export interface Additions {
  /** A statement that runs first. Nothing is saved unless it returns a true `stands`. */
  guard?: SQL;
  columns?: PgUpdateSetSource<typeof endpoints>;
  /** More `name as (...)` parts for the `with` clause. They can read the endpoint's new row from `summarised`. */
  writes?: SQL[];
  returning?: SQL;
}

function statementFor(orm: Orm, summaryKeys: string[], additions: Additions): SQL {
  const { guard, columns, writes = [], returning = sql`id` } = additions;
  const [verdictDigest, gradedAt] = [given("verdictDigest"), given("gradedAt")];
  // A grade that was withdrawn for age is a change when it comes back, even as the same letter.
  const changedAt = sql`case when verdict_digest = ${verdictDigest}
      and (${WITHDRAWN_AT} <= statement_timestamp() and graded_at <> ${gradedAt}) is not true
    then changed_at else statement_timestamp() end`;
  const graceDays = sql`case when graded_at = ${gradedAt} then grace_days else ${GRACE_DAYS_NOW} end`;
  const summary = Object.fromEntries(summaryKeys.map((key) => [key, given(key)]));
  const update = orm
    .update(endpoints)
    .set({ ...summary, verdictDigest, changedAt, graceDays, ...columns })
    .where(and(eq(endpoints.id, given("endpointId")), guard && sql`(select stands from guard)`));
  const parts = [
    ...(guard ? [sql`guard as (${guard})`] : []),
    sql`summarised as (${update.getSQL()} returning id, host, names, backed_off)`,
    sql`saved as (insert into records select id, ${given("record")} from summarised
      on conflict (endpoint_id) do update set record = excluded.record)`,
    ...writes,
  ];
  return sql`with ${sql.join(parts, sql`, `)} select ${returning} from summarised`;
}

type Save<Row> = (tx: Queries, endpointId: string, record: EndpointRecord, values?: object) => Promise<Row[]>;

/** The only writer of a record. It writes the summary in the endpoint's row too, so that the two agree. */
export function recordSaver<Row extends QueryResultRow>(additions: Additions): Save<Row> {
  // Building the statement costs more than running it. There is one for each set of columns that a summary fills.
  const statements = new Map<string, Query>();
  return (tx, endpointId, record, values) => {
    const summary = summaryOf(record);
    const keys = Object.entries(summary).flatMap(([key, value]) => (value === undefined ? [] : key));
    const statement = statements.get(keys.join()) ?? compile(statementFor(tx.orm, keys, additions));
    statements.set(keys.join(), statement);
    const own = { endpointId, record: JSON.stringify(record), verdictDigest: verdictDigestOf(record) };
    return tx.prepared<Row>(
      statement.sql,
      fillPlaceholders(statement.params, { ...summary, ...own, ...values }),
    );
  };
}

export const saveRecord = recordSaver({});
