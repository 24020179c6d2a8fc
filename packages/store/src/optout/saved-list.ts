import { DAY } from "@mcp-trust/core";
import { eq, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { excludeHost, listOptOuts } from "./exclusions.ts";
import { addRequest, newSecret, openRequests } from "./requests.ts";
import { type NamedUrl, optedOutUrls, requests, suspendedHosts } from "./schema.ts";
import { excludeUrl, isExcluded, optedOutAmong, suspendHost, suspendUrl } from "./suspensions.ts";

/** How long a suspension can be undone. */
export const ARCHIVE_MS = 30 * DAY;

/** A host, or one URL on it, that is kept out. */
export interface ListEntry {
  host: string;
  url: NamedUrl | null;
  isSuspended: boolean;
}

export async function saveList(db: Queries): Promise<ListEntry[]> {
  const suspended = new Set((await db.orm.select().from(suspendedHosts)).map(({ host }) => host));
  const urls = await db.orm.select().from(optedOutUrls).orderBy(optedOutUrls.url);
  return [
    ...(await listOptOuts(db)).map(({ host }) => ({ host, url: null, isSuspended: suspended.has(host) })),
    ...urls.map(({ host, endpointId: id, url, isSuspended }) => ({ host, url: { id, url }, isSuspended })),
  ];
}

/** The list holds no request, so one stands in for it: that can be rejected, and runs out like any other. */
async function resumeSuspension(tx: Queries, { host, url }: ListEntry, now: Date): Promise<void> {
  const isHeld = url
    ? (await optedOutAmong(tx, [url.id])).size > 0
    : (await openRequests(tx, host)).some(({ status, reach }) => status === "suspended" && reach === "host");
  if (isHeld || (await isExcluded(tx, host))) return;
  const dueAt = new Date(now.getTime() + ARCHIVE_MS);
  await addRequest(tx, {
    direction: "out",
    status: "suspended",
    host,
    urls: url ? [url] : [],
    reach: url ? "urls" : "host",
    pageKey: newSecret(),
    origin: `https://${host}`,
    receivedAt: now,
    dueAt,
    lookAt: dueAt,
  });
  await (url ? suspendUrl(tx, host, url) : suspendHost(tx, host));
}

/** Adds to what is kept out. It lets nothing back in. */
export async function loadList(tx: Queries, entries: ListEntry[], now: Date): Promise<void> {
  for (const entry of entries) {
    if (entry.isSuspended) await resumeSuspension(tx, entry, now);
    else await (entry.url ? excludeUrl(tx, entry.host, entry.url) : excludeHost(tx, entry.host));
  }
}

/** A backup knows nothing of later withdrawals, so what it holds suspended is not deleted at once. */
export async function postponeErasures({ orm }: Queries): Promise<void> {
  await orm
    .update(requests)
    .set({ dueAt: sql`greatest(due_at, now() + interval '7 days')` })
    .where(eq(requests.status, "suspended"));
}
