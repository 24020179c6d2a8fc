import { normaliseUrl } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { and, eq, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { agents, endpoints, events, optOuts } from "../db/schema.ts";
import { erase } from "./archive.ts";
import { namesHost } from "./live-rows.ts";
import { openRequests, updateRequests } from "./requests.ts";
import { optedOutUrls, suspendedHosts } from "./schema.ts";

/** What the index holds about a host. */
type Footprint = Record<"endpoints" | "rounds" | "events" | "agentCards", number>;

export async function footprintOf({ orm }: Queries, host: string): Promise<Footprint> {
  const archived = (table: string) =>
    sql`opt_out_archive where table_name = ${table} and ${host} = any(hosts)`;
  const inArchive = (table: string): Promise<number> => orm.$count(archived(table));
  const { rows } = await orm.execute(sql`
    with days as materialized (
      select successes, failures, unknown from daily_totals
      where endpoint_id in (select id from endpoints where host = ${host})
      union all
      select successes, failures, unknown from (select content from ${archived("daily_totals")} offset 0) a,
        json_populate_record(null::daily_totals, content::json)
    )
    select coalesce(sum(successes + failures + unknown), 0) as rounds from days`);
  return {
    endpoints: (await orm.$count(endpoints, eq(endpoints.host, host))) + (await inArchive("endpoints")),
    rounds: Number(rows[0]?.rounds),
    events: (await orm.$count(events, namesHost(host))) + (await inArchive("events")),
    agentCards: (await orm.$count(agents, eq(agents.host, host))) + (await inArchive("agents")),
  };
}

/** Puts the host on the list for good and deletes all that we hold about it. */
export async function excludeHost(tx: Queries, host: string): Promise<void> {
  const { orm } = tx;
  await orm.insert(optOuts).values({ host }).onConflictDoNothing();
  await orm.delete(suspendedHosts).where(eq(suspendedHosts.host, host));
  await orm.delete(optedOutUrls).where(and(eq(optedOutUrls.host, host), optedOutUrls.isSuspended));
  await erase(tx, { host });
  // Anybody can fill in the form, and must not learn from its page that the host has opted out.
  const granted = (await openRequests(tx, host)).filter(({ reach }) => reach !== "form");
  await updateRequests(tx, granted, { status: "proven" });
}

/** Excluded and suspended hosts alike. */
export function listOptOuts({ orm }: Queries): Promise<(typeof optOuts.$inferSelect)[]> {
  return orm.select().from(optOuts).orderBy(optOuts.host);
}

export async function isOptedOut({ orm }: Queries, host: string): Promise<boolean> {
  return (await orm.$count(optOuts, eq(optOuts.host, host))) > 0;
}

/** Whether this is an endpoint that left on its own, from a host that stays, or that endpoint's Server Card. */
export async function isUrlOptedOut(db: Queries, url: URL): Promise<boolean> {
  const spellings = [url.href, ...["", "/"].map((end) => url.href.replace(/\/server-card$/, end))];
  const ids = spellings.map((one) => endpointIdOf(normaliseUrl(one).normalised));
  return (await db.prepared("select from opt_out_urls where endpoint_id = any($1)", [ids])).length > 0;
}
