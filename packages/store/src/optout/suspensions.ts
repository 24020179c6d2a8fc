import { and, eq, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { optOuts } from "../db/schema.ts";
import { erase, moveToArchive } from "./archive.ts";
import { isOptedOut } from "./exclusions.ts";
import { textArray } from "./live-rows.ts";
import { type OptOutRequest, openRequests, updateRequests } from "./requests.ts";
import { type NamedUrl, optedOutUrls, type RequestEnding, suspendedHosts } from "./schema.ts";
import { bringBack } from "./unarchive.ts";

/** A suspended host is on the opt-out list, so imports, probes and the guard all treat it as gone. */
export async function suspendHost(tx: Queries, host: string): Promise<void> {
  const added = await tx.orm.insert(optOuts).values({ host }).onConflictDoNothing().returning();
  if (added.length === 0) return;
  await tx.orm.insert(suspendedHosts).values({ host });
  await moveToArchive(tx, { host });
}

export async function suspendUrl(tx: Queries, host: string, { id, url }: NamedUrl): Promise<void> {
  const row = { endpointId: id, host, url, isSuspended: true };
  await tx.orm.insert(optedOutUrls).values(row).onConflictDoNothing();
  await moveToArchive(tx, { host, endpointId: id });
}

/** Keeps one endpoint out for good, and deletes all that we hold about it. */
export async function excludeUrl(tx: Queries, host: string, { id, url }: NamedUrl): Promise<void> {
  await tx.orm
    .insert(optedOutUrls)
    .values({ endpointId: id, host, url, isSuspended: false })
    .onConflictDoUpdate({ target: optedOutUrls.endpointId, set: { isSuspended: false } });
  await erase(tx, { host, endpointId: id });
}

/** Those of these endpoints that are suspended or excluded on their own. */
export async function optedOutAmong({ orm }: Queries, endpointIds: string[]): Promise<Set<string>> {
  const rows = await orm
    .select({ id: optedOutUrls.endpointId })
    .from(optedOutUrls)
    .where(sql`endpoint_id = any(${textArray(endpointIds)})`);
  return new Set(rows.map(({ id }) => id));
}

/** The URLs of a host that are suspended or excluded on their own. */
export function urlsKeptOut({ orm }: Queries, host: string): Promise<NamedUrl[]> {
  const { endpointId: id, url } = optedOutUrls;
  return orm.select({ id, url }).from(optedOutUrls).where(eq(optedOutUrls.host, host)).orderBy(url);
}

/** Opted out for good, as opposed to suspended. */
export async function isExcluded({ orm }: Queries, host: string): Promise<boolean> {
  const isFinal = sql`host not in (select host from ${suspendedHosts})`;
  return (await orm.$count(optOuts, and(eq(optOuts.host, host), isFinal))) > 0;
}

/** Closes requests on one host, and lists again whatever no other request keeps suspended. */
export async function dropRequests(
  tx: Queries,
  host: string,
  which: OptOutRequest[],
  outcome: RequestEnding,
): Promise<void> {
  const { orm } = tx;
  await updateRequests(tx, which, { status: outcome });
  const standing = (await openRequests(tx, host)).filter(({ status }) => status === "suspended");
  const heldIds = standing.flatMap(({ reach, urls }) => (reach === "urls" ? urls.map(({ id }) => id) : []));
  const freedUrls = await orm
    .delete(optedOutUrls)
    .where(sql`host = ${host} and is_suspended and endpoint_id <> all(${textArray(heldIds)})`)
    .returning();
  const freedHost = standing.some(({ reach }) => reach === "host")
    ? []
    : await orm.delete(suspendedHosts).where(eq(suspendedHosts.host, host)).returning();
  if (freedHost.length > 0) await orm.delete(optOuts).where(eq(optOuts.host, host));
  if (freedHost.length + freedUrls.length > 0) await bringBack(tx, host);
}

/**
 * Lets a host in again, with its history if it was only suspended. Where URLs left on their own,
 * naming some of them leaves the others out. False when nothing was out.
 */
export async function readmit(tx: Queries, host: string, endpointIds: string[]): Promise<boolean> {
  const { orm } = tx;
  const named = await optedOutAmong(tx, endpointIds);
  const wasOut = (await isOptedOut(tx, host)) || named.size > 0;
  const overruled = (await openRequests(tx, host)).filter(
    ({ direction, reach, urls }) =>
      direction === "out" &&
      (reach !== "urls" || endpointIds.length === 0 || urls.some(({ id }) => endpointIds.includes(id))),
  );
  if (!wasOut && overruled.length === 0) return false;
  await dropRequests(tx, host, overruled, "relisted");
  await orm.delete(optOuts).where(eq(optOuts.host, host));
  await orm.delete(optedOutUrls).where(sql`endpoint_id = any(${textArray([...named])})`);
  await bringBack(tx, host);
  return true;
}
