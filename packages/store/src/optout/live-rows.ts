import { asArray } from "@mcp-trust/core";
import { eq, inArray, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { documents, endpoints, events, hosts, listedUrls, listings, type StoredEntry } from "../db/schema.ts";
import { askMirrorsToReload, noteErasure } from "../db/state.ts";
import { agentOwner } from "../events/events.ts";
import { releaseTexts } from "../rounds/texts.ts";
import { refreshHosts, refreshOperators } from "../schedule/operators.ts";

/** A whole host, or one endpoint on it. */
export interface OptOutTarget {
  host: string;
  endpointId?: string;
}

/** Where a target is in the live tables. */
export interface LiveRows extends OptOutTarget {
  ids: string[];
  textOwners: string[];
  isItsEvent: SQL;
  listings: { name: string; entry: StoredEntry; isEmptied: boolean }[];
}

export function textArray(values: string[]): SQL {
  return sql`${sql.param(values)}::text[]`;
}

export function namesHost(host: string): SQL {
  return sql`(host = ${host} or other_host = ${host})`;
}

export async function findLiveRows({ orm }: Queries, { host, endpointId }: OptOutTarget): Promise<LiveRows> {
  const isIt = endpointId ? eq(endpoints.id, endpointId) : eq(endpoints.host, host);
  const ids = (await orm.select({ id: endpoints.id }).from(endpoints).where(isIt)).map(({ id }) => id);
  const gone = new Set(ids);
  const names = orm
    .select({ name: listedUrls.name })
    .from(listedUrls)
    .where(sql`endpoint_id = any(${textArray(ids)})`);
  const naming = await orm.select().from(listings).where(inArray(listings.name, names));
  return {
    host,
    endpointId,
    ids,
    textOwners: endpointId ? ids : [...ids, agentOwner(host)],
    isItsEvent: endpointId ? sql`(owner = ${endpointId} or other_owner = ${endpointId})` : namesHost(host),
    listings: naming.map(({ name, entry }) => ({
      name,
      entry,
      isEmptied: entry.endpointIds.every((id) => gone.has(id)),
    })),
  };
}

export function emptiedNames(live: LiveRows): string[] {
  return live.listings.filter(({ isEmptied }) => isEmptied).map(({ name }) => name);
}

export function withRemotes(entry: StoredEntry, keeps: (id: string, at: number) => boolean): StoredEntry {
  const remotes = asArray(entry.server.remotes).filter((_, at) => keeps(entry.endpointIds[at] ?? "", at));
  return { ...entry, server: { ...entry.server, remotes }, endpointIds: entry.endpointIds.filter(keeps) };
}

/** The slot stays taken while the probe runs, but its result will be dropped. Other tenants wait it out. */
async function disownProbes({ orm }: Queries, { host, endpointId }: OptOutTarget): Promise<void> {
  const isItsClaim = endpointId
    ? sql`host = ${host} and claimed_at = (select attempted_at from endpoints where id = ${endpointId})`
    : sql`host = ${host}`;
  await orm.execute(sql`
    with disowned as (update slots set host = null where ${isItsClaim} returning expires_at)
    update hosts set paused_until = greatest(paused_until, (select max(expires_at) from disowned))
    where name = ${host}`);
}

export async function deleteLiveRows(tx: Queries, live: LiveRows): Promise<void> {
  const { orm } = tx;
  const { host, ids } = live;
  const gone = new Set(ids);
  await disownProbes(tx, live);
  for (const { name, entry } of live.listings.filter(({ isEmptied }) => !isEmptied)) {
    const rest = withRemotes(entry, (id) => !gone.has(id));
    await orm.update(listings).set({ entry: rest, digest: "" }).where(eq(listings.name, name));
  }
  await orm.delete(listings).where(sql`name = any(${textArray(emptiedNames(live))})`);
  await releaseTexts(tx, live.textOwners);
  await orm.delete(events).where(live.isItsEvent);
  await orm.delete(documents).where(eq(documents.host, host));
  await orm.delete(endpoints).where(sql`id = any(${textArray(ids)})`);
  if (live.endpointId) await refreshHosts(tx, [host]);
  else {
    const [deleted] = await orm.delete(hosts).where(eq(hosts.name, host)).returning();
    await refreshOperators(tx, [deleted?.operator ?? null]);
  }
  await noteErasure(tx);
  if (ids.length > 0) await askMirrorsToReload(tx);
}
