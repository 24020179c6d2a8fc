// Finds what holds a flag on a definition. That reads every record, so it goes by pages and takes no lock.

import { type SQL, sql } from "drizzle-orm";
import { inPages } from "../db/batches.ts";
import type { Queries } from "../db/database.ts";

/** An endpoint's id or an agent's host, and its URL. */
export interface Flagged {
  key: string;
  url: string;
}

/** `rowsAfter` gives each row's key, and its URL only if it holds the flag. */
async function* scan(
  { orm }: Queries,
  rowsAfter: (key: string) => SQL,
  signal?: AbortSignal,
): AsyncGenerator<Flagged> {
  const read = async (after: string) =>
    (await orm.execute<{ key: string; url: string | null }>(sql`${rowsAfter(after)} order by 1 limit 500`))
      .rows;
  for await (const rows of inPages(read, ({ key }) => key)) {
    signal?.throwIfAborted();
    for (const { key, url } of rows) if (url !== null) yield { key, url };
  }
}

function mentions(column: SQL, toolHash: string): SQL {
  return sql`strpos(${column}, ${`"toolHash":"${toolHash}"`}) > 0`;
}

export function flaggedEndpoints(
  db: Queries,
  toolHash: string,
  signal?: AbortSignal,
): AsyncGenerator<Flagged> {
  const rowsAfter = (key: string): SQL => sql`
    select endpoint_id as key,
      case when ${mentions(sql`record`, toolHash)} then (select url from endpoints where id = endpoint_id) end as url
    from records where endpoint_id > ${key}`;
  return scan(db, rowsAfter, signal);
}

export function flaggedAgents(db: Queries, toolHash: string, signal?: AbortSignal): AsyncGenerator<Flagged> {
  const rowsAfter = (key: string): SQL => sql`
    select host as key, case when ${mentions(sql`flags`, toolHash)} then card_url end as url
    from agents where host > ${key}`;
  return scan(db, rowsAfter, signal);
}
