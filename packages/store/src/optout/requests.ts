import { randomBytes } from "node:crypto";
import { and, eq, gt, inArray, isNotNull, lte, ne, not, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { textArray } from "./live-rows.ts";
import { requests, seenMails } from "./schema.ts";

export type OptOutRequest = typeof requests.$inferSelect;
type Fields = typeof requests.$inferInsert;

/** Whoever is handed a token to publish can read from it what that will do. */
const TOKEN_NAMES = { out: "optout", in: "optin", note: "note", retry: "retry" };

const IS_OPEN = inArray(requests.status, ["waiting", "suspended"]);

function find({ orm }: Queries, condition: SQL | undefined): Promise<OptOutRequest[]> {
  return orm.select().from(requests).where(condition).orderBy(requests.receivedAt, requests.host);
}

export function newSecret(): string {
  return randomBytes(16).toString("hex");
}

export function isOpen({ status }: OptOutRequest): boolean {
  return status === "waiting" || status === "suspended";
}

export async function addRequest({ orm }: Queries, fields: Omit<Fields, "token">): Promise<OptOutRequest> {
  const token = `mcp-trust-${TOKEN_NAMES[fields.direction]}=${newSecret()}`;
  const [added] = await orm
    .insert(requests)
    .values({ ...fields, token })
    .returning();
  if (!added) throw new Error("an insert returned no row");
  return added;
}

export async function updateRequests(
  { orm }: Queries,
  which: Pick<OptOutRequest, "id">[],
  changes: Partial<Fields>,
): Promise<void> {
  const ids = textArray(which.map(({ id }) => id));
  if (which.length > 0) await orm.update(requests).set(changes).where(sql`id = any(${ids}::uuid[])`);
}

export function openRequests(db: Queries, host?: string): Promise<OptOutRequest[]> {
  return find(db, and(IS_OPEN, host === undefined ? undefined : eq(requests.host, host)));
}

export function openRequestsFrom(db: Queries, sender: string): Promise<OptOutRequest[]> {
  return find(db, and(IS_OPEN, eq(requests.sender, sender)));
}

export function requestsOnPage(db: Queries, pageKey: string): Promise<OptOutRequest[]> {
  return find(db, eq(requests.pageKey, pageKey));
}

export function closedWithSender(db: Queries): Promise<OptOutRequest[]> {
  return find(db, and(not(IS_OPEN), isNotNull(requests.sender)));
}

export function unknownToAdmin(db: Queries): Promise<OptOutRequest[]> {
  return find(db, and(IS_OPEN, not(requests.isAdminTold), ne(requests.reach, "form")));
}

/** The open requests whose deadline has come, or only the one with this id. */
export function overdueRequests(db: Queries, now: Date, id?: string): Promise<OptOutRequest[]> {
  return find(db, and(IS_OPEN, lte(requests.dueAt, now), id === undefined ? undefined : eq(requests.id, id)));
}

/** The host that has waited longest for us to look for a token. */
export async function hostDueALook({ orm }: Queries, now: Date): Promise<string | undefined> {
  const isDue = and(IS_OPEN, lte(requests.lookAt, now));
  return (await orm.select().from(requests).where(isDue).orderBy(requests.lookAt).limit(1))[0]?.host;
}

export async function suspensionsSince({ orm }: Queries, since: Date): Promise<number> {
  const total = sql`coalesce(sum(cost), 0)`.mapWith(Number);
  const [row] = await orm.select({ total }).from(requests).where(gt(requests.suspendedAt, since));
  return row?.total ?? 0;
}

export function formRequestsSince({ orm }: Queries, since: Date): Promise<number> {
  return orm.$count(requests, and(eq(requests.reach, "form"), gt(requests.receivedAt, since)));
}

/** A request that came to nothing is no record worth keeping. */
export async function forgetFruitless({ orm }: Queries, dueBefore: Date): Promise<void> {
  const cameToNothing = inArray(requests.status, ["withdrawn", "rejected", "relisted", "expired"]);
  await orm.delete(requests).where(and(cameToNothing, lte(requests.dueAt, dueBefore)));
}

/** False when the mail has been handled before. */
export async function markMailSeen({ orm }: Queries, digest: string): Promise<boolean> {
  return (await orm.insert(seenMails).values({ digest }).onConflictDoNothing().returning()).length > 0;
}
