import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";

/** Records, totals and texts are only ever written together with a row of one of these. */
const PUBLISHED_TABLES = ["endpoints", "listings", "agents", "events", "opt_outs"];

/**
 * Differs whenever a published row has been written, or a grade has grown older than one of
 * `cutoffs`. Each write gives a row a new `xmin`, so no writer has to keep a counter.
 */
export async function fingerprint({ orm }: Queries, cutoffs: Date[]): Promise<unknown[]> {
  const queries: SQL[] = [
    ...PUBLISHED_TABLES.map((table) => sql`select count(*), sum(xmin::text::bigint) from ${sql.raw(table)}`),
    ...cutoffs.map((cutoff) => sql`select count(*) from endpoints where graded_at > ${cutoff}`),
  ];
  const answers: unknown[] = [];
  for (const query of queries) answers.push((await orm.execute(query)).rows);
  return answers;
}
