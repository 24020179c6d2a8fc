import { type SQL, sql } from "drizzle-orm";
import { TRANSIENT_TABLES, tableNames } from "../db/catalogue.ts";
import type { Queries } from "../db/database.ts";
import { type Ages, gradeAge } from "./stamps.ts";

/** The tables that are left out. Any other counts, so a new table cannot be forgotten. */
const IGNORED = [
  // These change while no page does. The export itself reads the few values of theirs that it shows.
  ...TRANSIENT_TABLES,
  ...[
    "hosts",
    "operators",
    "index_state",
    "moves",
    "package_advisories",
    "listed_packages",
    "audits_due",
    "listing_findings",
    "preflight_pins",
  ],
  ...["opt_out_outbox", "opt_out_requests", "opt_out_seen_mails"],
  // The export reads the checkpoint, which stands for these.
  ...["log_entries", "log_hashes"],
  // These are large, and only written together with a record or an agent.
  ...["daily_totals", "texts", "text_uses", "tool_versions", "opt_out_archive"],
];

/**
 * Differs whenever a published row has been written, or a grade has passed an age at which it
 * is shown otherwise. Each write gives a row a new `xmin`, so no writer has to keep a counter.
 */
export async function fingerprint(db: Queries, ages: Ages): Promise<unknown[]> {
  const tables = (await tableNames(db)).filter((table) => !IGNORED.includes(table));
  const queries: SQL[] = [
    ...tables.map((table) => sql`select count(*), sum(xmin::text::bigint) from ${sql.identifier(table)}`),
    sql`select sum(hashtext(operator)) from hosts`,
    sql`select sum(${gradeAge(ages)}) from endpoints`,
  ];
  const answers: unknown[] = [];
  for (const query of queries) answers.push((await db.orm.execute(query)).rows);
  return answers;
}
