import { asArray } from "@mcp-trust/core";
import { eq, inArray, or, sql } from "drizzle-orm";
import type { Database, Queries } from "./database.ts";
import { agentOwner } from "./events.ts";
import { databaseNow } from "./schedule.ts";
import {
  agents,
  documents,
  endpoints,
  events,
  hosts,
  listedUrls,
  listings,
  optOuts,
  slots,
} from "./schema.ts";
import { noteErasure, writeState } from "./state.ts";
import { releaseTexts } from "./texts.ts";

/** What the index holds about a host. */
export interface Footprint {
  endpoints: number;
  rounds: number;
  events: number;
  agentCards: number;
}

const namesHost = (host: string) => or(eq(events.host, host), eq(events.otherHost, host));

export async function footprintOf({ orm }: Queries, host: string): Promise<Footprint> {
  const { rows } = await orm.execute(sql`
    select coalesce(sum(successes + failures + unknown), 0) as rounds from daily_totals
    where endpoint_id in (select id from endpoints where host = ${host})`);
  return {
    endpoints: await orm.$count(endpoints, eq(endpoints.host, host)),
    rounds: Number(rows[0]?.rounds),
    events: await orm.$count(events, namesHost(host)),
    agentCards: await orm.$count(agents, eq(agents.host, host)),
  };
}

async function strikeFromListings({ orm }: Queries, host: string, gone: Set<string>): Promise<void> {
  const naming = orm
    .select({ name: listedUrls.name })
    .from(listedUrls)
    .innerJoin(endpoints, eq(endpoints.id, listedUrls.endpointId))
    .where(eq(endpoints.host, host));
  const emptied: string[] = [];
  for (const { name, entry } of await orm.select().from(listings).where(inArray(listings.name, naming))) {
    const remotes = asArray(entry.server.remotes).filter((_, at) => !gone.has(entry.endpointIds[at] ?? ""));
    const endpointIds = entry.endpointIds.filter((id) => !gone.has(id));
    const rest = { ...entry, server: { ...entry.server, remotes }, endpointIds };
    if (endpointIds.length === 0) emptied.push(name);
    else await orm.update(listings).set({ entry: rest, digest: "" }).where(eq(listings.name, name));
  }
  await orm.delete(listings).where(sql`name = any(${sql.param(emptied)})`);
}

/** Puts the host on the list and deletes all that we hold about it. */
export async function excludeHost(tx: Queries, host: string): Promise<void> {
  const { orm } = tx;
  await orm.insert(optOuts).values({ host }).onConflictDoNothing();
  const ids = (await orm.select({ id: endpoints.id }).from(endpoints).where(eq(endpoints.host, host))).map(
    ({ id }) => id,
  );
  // The slot stays taken while its probe runs, but the result will be dropped.
  await orm.update(slots).set({ host: null }).where(eq(slots.host, host));
  await strikeFromListings(tx, host, new Set(ids));
  await releaseTexts(tx, [...ids, agentOwner(host)]);
  await orm.delete(events).where(namesHost(host));
  await orm.delete(documents).where(eq(documents.host, host));
  await orm.delete(endpoints).where(eq(endpoints.host, host));
  await orm.delete(hosts).where(eq(hosts.name, host));
  await noteErasure(tx);
}

/** False when the host was not on the list. */
export function readmitHost(db: Database, host: string): Promise<boolean> {
  return db.write(async (tx) => {
    const removed = await tx.orm.delete(optOuts).where(eq(optOuts.host, host)).returning();
    if (removed.length > 0) await writeState(tx, "relistedAt", await databaseNow(tx));
    return removed.length > 0;
  });
}

export function listOptOuts({ orm }: Queries): Promise<(typeof optOuts.$inferSelect)[]> {
  return orm.select().from(optOuts).orderBy(optOuts.host);
}

export async function isOptedOut({ orm }: Queries, host: string): Promise<boolean> {
  return (await orm.$count(optOuts, eq(optOuts.host, host))) > 0;
}
