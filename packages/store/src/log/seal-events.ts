import type { Json, JsonObject } from "@mcp-trust/core";
import { eventDigest, formDigest, newSalt } from "@mcp-trust/log";
import { eq, isNull } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { events } from "../db/schema.ts";
import { eventFields, keptFacts } from "../events/published.ts";
import { appendEntries } from "./entries.ts";

type Row = typeof events.$inferSelect;

/** An event can take megabytes, and others wait for the write lock meanwhile. */
const LATE_AT_ONCE = 20;

/** The fields that history's limit or a feed may shorten: the digest of each, and of its short form. */
function formsOf({ facts, changes, allChanges }: Row): Record<string, string[]> {
  const kept = keptFacts(facts);
  const digests = (...forms: unknown[]): string[] =>
    forms.flatMap((form) => (form ? formDigest(form as Json) : []));
  const cut = Object.keys(kept.omitted ?? {}).map((name) => [name, digests(facts[name], kept[name])]);
  return { ...Object.fromEntries(cut), changes: digests(allChanges, changes) };
}

/** Takes the row as it was read back, since that is what will be published. */
export async function sealEvent(tx: Queries, event: Row, lateAt?: Date): Promise<void> {
  const { omitted: _, ...facts }: JsonObject = event.facts;
  const seal = {
    salt: newSalt(),
    late: lateAt !== undefined,
    facts: Object.keys(facts),
    forms: formsOf(event),
  };
  const digest = eventDigest(eventFields(event), seal);
  const entry = await appendEntries(tx, [{ at: lateAt ?? event.at, digest }]);
  await tx.orm
    .update(events)
    .set({ seal: { entry, ...seal } })
    .where(eq(events.id, event.id));
}

/** Logs the oldest of the events that an earlier release stored, and gives their number. */
export async function sealLateEvents(tx: Queries, now: Date): Promise<number> {
  const query = tx.orm.select().from(events).where(isNull(events.seal));
  const rows = await query.orderBy(events.id).limit(LATE_AT_ONCE);
  for (const event of rows) await sealEvent(tx, event, now);
  return rows.length;
}
