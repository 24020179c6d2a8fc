import { type Address, closestUrls, looseUrl } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { and, desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { endpoints, REVERSED_NAME } from "../db/schema.ts";
import type { EndpointRow } from "./reading.ts";

/** A gateway may list thousands of tenants that differ only by their query. */
const MOST_SPELLINGS = 50;

/** The endpoints at a URL, or at one that differs only by a trailing slash, letter case or its query. The closest first. */
export async function endpointsSpelt({ orm }: Queries, asked: Address[]): Promise<EndpointRow[]> {
  const [first] = asked;
  if (!first) return [];
  const ids = asked.map(({ normalised }) => endpointIdOf(normalised));
  const query = first.shown.split("?")[1] ?? "";
  const rows = await orm
    .select()
    .from(endpoints)
    .where(
      sql`id = any(${sql.param(ids)})
        or host = ${first.host} and lower(rtrim(split_part(url, '?', 1), '/')) = ${looseUrl(first.shown)}`,
    )
    .orderBy(
      sql`array_position(${sql.param(ids)}::text[], id), split_part(url, '?', 2) not in ('', ${query}), id`,
    )
    .limit(MOST_SPELLINGS);
  return closestUrls(asked, rows);
}

/** A query for the hosts that are this domain or one of its subdomains. A slash is the character after a dot. */
function hostsUnder(domain: string): SQL {
  const [name, start] = [sql.raw(REVERSED_NAME), [...domain].reverse().join("")];
  return sql`select name from hosts where ${name} >= ${`${start}.`} and ${name} < ${`${start}/`}`;
}

/** Whether a row's host is this domain or one of its subdomains. */
export function isUnder(domain: string): SQL {
  return sql`host = any(array(${hostsUnder(domain)}))`;
}

export interface DomainListings {
  total: number;
  rows: EndpointRow[];
}

/** The listed endpoints on a domain and its subdomains, those of the domain itself first. */
export async function endpointsUnder({ orm }: Queries, host: string, limit: number): Promise<DomainListings> {
  const domain = host.replace(/^www\./, "");
  const found = await orm
    .select({ row: endpoints, total: sql<number>`(count(*) over ())::int` })
    .from(endpoints)
    .where(and(isNull(endpoints.leftAt), isUnder(domain)))
    .orderBy(desc(eq(endpoints.host, host)), endpoints.url)
    .limit(limit);
  return { total: found[0]?.total ?? 0, rows: found.map(({ row }) => row) };
}

export async function isAnyListedOn(
  { orm }: Queries,
  domain: string,
  hasSubdomains: boolean,
): Promise<boolean> {
  // A limit that the planner sees would make it prefer a table to its index.
  const { rows } = await orm.execute(sql`
    with own as materialized (${hasSubdomains ? hostsUnder(domain) : sql`select ${domain}::text as name`})
    select from own where (select count(*) > 0 from endpoints where host = name and left_at is null) limit 1`);
  return rows.length > 0;
}
