import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";

/** An endpoint that is in the index, or suspended from it. */
export type KnownEndpoint = { id: string; url: string; host: string; names: string[]; hasLeft: boolean };

async function known({ orm }: Queries, condition: SQL): Promise<KnownEndpoint[]> {
  const columns = sql`id, url, host, names, left_at is not null as "hasLeft"`;
  const { rows } = await orm.execute<KnownEndpoint>(sql`
    with archived as materialized (select content from opt_out_archive where table_name = 'endpoints')
    select ${columns} from endpoints where ${condition}
    union all
    select ${columns} from archived, json_populate_record(null::endpoints, content::json) where ${condition}
    order by url`);
  return rows;
}

export function knownOnHost(db: Queries, host: string): Promise<KnownEndpoint[]> {
  return known(db, sql`host = ${host}`);
}

export function knownById(db: Queries, id: string): Promise<KnownEndpoint[]> {
  return known(db, sql`id = ${id}`);
}

/** The endpoints that any of these registry names lists now. The names are in lower case. */
export function knownByNames(db: Queries, names: string[]): Promise<KnownEndpoint[]> {
  const isNamed = sql`exists (select from unnest(names) name where lower(name) = any(${sql.param(names)}::text[]))`;
  return known(db, sql`left_at is null and ${isNamed}`);
}
