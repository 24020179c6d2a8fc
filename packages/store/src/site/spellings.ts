import { type Address, closestUrls, looseUrl } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { and, desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";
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

/** Whether a row's host is this domain or one of its subdomains. */
export function isUnder(domain: string): SQL {
  return sql`right('.' || host, ${domain.length + 1}) = ${`.${domain}`}`;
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

/** Stops at the first, since a domain is found by reading every row. */
export async function isAnyListedOn(
  { orm }: Queries,
  domain: string,
  hasSubdomains: boolean,
): Promise<boolean> {
  const isThere = hasSubdomains ? isUnder(domain) : eq(endpoints.host, domain);
  const rows = await orm
    .select({ id: endpoints.id })
    .from(endpoints)
    .where(and(isNull(endpoints.leftAt), isThere))
    .limit(1);
  return rows.length > 0;
}
