// What ties endpoints together. Only listed ones count, and it takes two to make a page.
import type { Grade, State } from "@mcp-trust/judge";
import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { whileGraded } from "../rounds/grade-expiry.ts";

export const HAS_LISTED = sql`(select true from endpoints where host = hosts.name and left_at is null limit 1)`;
/** Servers with no tools have nothing in common. */
export const SHOWS_TOOLS = sql`left_at is null and tool_count > 0`;

async function column({ orm }: Queries, query: SQL): Promise<string[]> {
  return (await orm.execute<{ value: string }>(query)).rows.map(({ value }) => value);
}

/** The operator of each of these hosts, if it has several. */
export async function sharedOperators({ orm }: Queries, hosts: string[]): Promise<Map<string, string>> {
  const { rows } = await orm.execute<{ name: string; operator: string }>(sql`
    select name, operator from hosts own where name = any(${sql.param(hosts)})
      and (select true from hosts where operator = own.operator and ${HAS_LISTED} offset 1 limit 1)`);
  return new Map(rows.map(({ name, operator }) => [name, operator]));
}

/** Those of these tools hashes that several endpoints have. */
export function sharedHashesAmong(db: Queries, hashes: string[]): Promise<string[]> {
  return column(
    db,
    sql`select value from unnest(${sql.param(hashes)}::text[]) as given (value)
      where (select true from endpoints where tools_hash = value and ${SHOWS_TOOLS} offset 1 limit 1)`,
  );
}

/** Their ids, by URL. */
export function endpointsWithTools(db: Queries, hash: string): Promise<string[]> {
  return column(
    db,
    sql`select id as value from endpoints where tools_hash = ${hash} and ${SHOWS_TOOLS} order by url collate "C"`,
  );
}

/** Its listed endpoints, summed up. */
export type OperatorHost = {
  host: string;
  /** One for each endpoint, like `states`. */
  grades: (Grade | null)[];
  states: State[];
  flagged: number;
};

export async function hostsOfOperator(
  { orm }: Queries,
  operator: string,
  now: Date,
): Promise<OperatorHost[]> {
  const { rows } = await orm.execute<OperatorHost>(sql`
    select host, json_agg(${whileGraded("grade", now)}) as grades, json_agg(state) as states,
      count(*) filter (where flags <> '{}')::int as flagged
    from endpoints where left_at is null and host = any(array(select name from hosts where operator = ${operator}))
    group by host order by host collate "C"`);
  return rows;
}
