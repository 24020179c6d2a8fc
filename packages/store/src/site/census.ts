import type { Transport } from "@mcp-trust/core";
import { isNull, max, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { endpoints, optOuts } from "../db/schema.ts";
import { whileGraded } from "../rounds/grade-expiry.ts";
import type { EndpointRow } from "./reading.ts";

type Trait = "state" | "grade" | "protocolVersion" | "flags" | "probeable" | "sampled" | "serverCard";

/** Listed endpoints that are alike in all of these. */
export type Cohort = Pick<EndpointRow, Trait> & { transport: Transport; hasTools: boolean; count: number };

export async function cohorts({ orm }: Queries, now: Date): Promise<Cohort[]> {
  // Grouped by a column that depends on a time, the planner would expect a group for each row and sort them all.
  const { rows } = await orm.execute<Cohort>(sql`
    select state, case when is_graded then grade end as grade, coalesce(transport, listed_transport) as transport,
      protocol_version as "protocolVersion", flags, probeable, sampled,
      has_tools as "hasTools", server_card as "serverCard", count(*)::int
    from (
      select *, ${whileGraded("grade", now)} is not null as is_graded, tool_count is not null as has_tools
      from endpoints where left_at is null
    ) listed
    group by state, is_graded, listed.grade, 3, 4, 5, 6, 7, 8, 9`);
  return rows;
}

export type RuleCount = { id: string; judged: number; failed: number };

/** For each Server Card rule, the listed endpoints at which it passed or failed. */
export async function cardRuleCounts({ orm }: Queries): Promise<RuleCount[]> {
  const { rows } = await orm.execute<RuleCount>(sql`
    select id, sum(size)::int as judged, coalesce(sum(size) filter (where id = any(failed)), 0)::int as failed
    from (
      select failed, passed, count(*) as size from server_cards
      where endpoint_id in (select id from endpoints where left_at is null) group by 1, 2
    ) alike, unnest(failed || passed) as id group by id`);
  return rows;
}

export type HostSize = { host: string; count: number; hosts: number };

/** Each row also says how many hosts there are in all. */
export async function largestHosts({ orm }: Queries, limit: number): Promise<HostSize[]> {
  const { rows } = await orm.execute<HostSize>(sql`
    select host, count(*)::int, (count(*) over ())::int as hosts from endpoints
    where left_at is null and host <> '' group by host order by 2 desc, host collate "C" limit ${limit}`);
  return rows;
}

export async function lastProbeAt({ orm }: Queries): Promise<Date | null> {
  const [last] = await orm
    .select({ at: max(endpoints.checkedAt) })
    .from(endpoints)
    .where(isNull(endpoints.leftAt));
  return last?.at ?? null;
}

export function optOutCount({ orm }: Queries): Promise<number> {
  return orm.$count(optOuts);
}

export async function holdsMoreThan({ orm }: Queries, size: number): Promise<boolean> {
  return (await orm.execute(sql`select 1 from endpoints offset ${size} limit 1`)).rows.length > 0;
}
