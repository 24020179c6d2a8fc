import type { Json } from "@mcp-trust/core";
import { eventDigest, formDigest, newSalt } from "@mcp-trust/log";
import { isNull } from "drizzle-orm";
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

/** Takes the rows as they were read back, since that is what will be published. */
export async function sealEvents(tx: Queries, rows: Row[], lateAt?: Date): Promise<void> {
  if (rows.length === 0) return;
  const sealed = rows.map((event) => {
    const facts = Object.keys(event.facts).filter((name) => name !== "omitted");
    const seal = { salt: newSalt(), late: lateAt !== undefined, facts, forms: formsOf(event) };
    return { seal, at: lateAt ?? event.at, digest: eventDigest(eventFields(event), seal) };
  });
  const first = await appendEntries(tx, sealed);
  await tx.prepared(
    "update events set seal = given.seal from unnest($1::bigint[], $2::text[]) as given (id, seal) where events.id = given.id",
    [rows.map(({ id }) => id), sealed.map(({ seal }, n) => JSON.stringify({ entry: first + n, ...seal }))],
  );
}

/** Logs the oldest of the events that an earlier release stored, and gives their number. */
export async function sealLateEvents(tx: Queries, now: Date): Promise<number> {
  const query = tx.orm.select().from(events).where(isNull(events.seal));
  const rows = await query.orderBy(events.id).limit(LATE_AT_ONCE);
  await sealEvents(tx, rows, now);
  return rows.length;
}
