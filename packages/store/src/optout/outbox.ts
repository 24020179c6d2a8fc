import { DAY } from "@mcp-trust/core";
import { and, eq, gt, inArray, lte, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { outbox } from "./schema.ts";

export type OutgoingMail = typeof outbox.$inferSelect;
export type MailDraft = Pick<
  typeof outbox.$inferInsert,
  "kind" | "recipient" | "subject" | "body" | "inReplyTo"
>;

const GIVE_UP_AFTER_MS = 7 * DAY;

export async function queueMail({ orm }: Queries, draft: MailDraft, now: Date): Promise<void> {
  await orm.insert(outbox).values({ ...draft, queuedAt: now, tryAt: now });
}

/** A +tag makes no new recipient. */
export function mailsSince(
  { orm }: Queries,
  kinds: OutgoingMail["kind"][],
  since: Date,
  recipient?: string,
): Promise<number> {
  const untagged = (address: unknown) => sql`regexp_replace(lower(${address}), '\\+[^@]*', '')`;
  const isTheirs = recipient ? eq(untagged(outbox.recipient), untagged(recipient)) : undefined;
  return orm.$count(outbox, and(inArray(outbox.kind, kinds), gt(outbox.queuedAt, since), isTheirs));
}

/** Takes the next mail. Unless it is settled by `retryAt`, any scheduler takes it again. */
export async function claimMail(
  { orm }: Queries,
  now: Date,
  retryAt: Date,
): Promise<OutgoingMail | undefined> {
  const next = orm
    .select({ id: outbox.id })
    .from(outbox)
    .where(lte(outbox.tryAt, now))
    .orderBy(outbox.tryAt)
    .limit(1);
  return (await orm.update(outbox).set({ tryAt: retryAt }).where(inArray(outbox.id, next)).returning())[0];
}

export async function settleMail({ orm }: Queries, id: string): Promise<void> {
  await orm.update(outbox).set({ tryAt: null, body: null, inReplyTo: null }).where(eq(outbox.id, id));
}

export async function forgetOldMail({ orm }: Queries, now: Date): Promise<void> {
  const olderThan = (ms: number) => lte(outbox.queuedAt, new Date(now.getTime() - ms));
  await orm
    .delete(outbox)
    .where(sql`(try_at is null and ${olderThan(DAY)}) or ${olderThan(GIVE_UP_AFTER_MS)}`);
}
