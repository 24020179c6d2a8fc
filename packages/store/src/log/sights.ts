import { newSalt, SIGHTS_PAGE, sightDigest } from "@mcp-trust/log";
import { and, gte, isNull, lt } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { appendEntries } from "./entries.ts";
import { firstSights } from "./schema.ts";

export { SIGHT_KINDS } from "./schema.ts";

export type StoredSight = typeof firstSights.$inferSelect;
export type Sight = Omit<StoredSight, "at" | "entry" | "salt" | "late">;

/** What is published of a first sight, and what its entry commits to. */
export function sightFields({ at, kind, host, endpointId, url, digest }: Sight & { at: Date }) {
  return { at: at.toISOString(), kind, host, endpointId, url, digest };
}

async function seal(tx: Queries, sights: (Sight & { at: Date })[], lateAt?: Date): Promise<void> {
  if (sights.length === 0) return;
  const late = lateAt !== undefined;
  const salted = sights.map((sight) => ({ ...sight, salt: newSalt() }));
  const entries = salted.map((sight) => ({
    at: lateAt ?? sight.at,
    digest: sightDigest(sightFields(sight), { salt: sight.salt, late }),
  }));
  const first = await appendEntries(tx, entries);
  const columns = (["owner", "kind", "digest", "salt"] as const).map((name) =>
    salted.map((one) => one[name]),
  );
  await tx.prepared(
    `update first_sights s set entry = $1::bigint + n - 1, salt = given.salt, late = $2
     from unnest($3::text[], $4::text[], $5::text[], $6::text[]) with ordinality as given (owner, kind, digest, salt, n)
     where (s.owner, s.kind, s.digest) = (given.owner, given.kind, given.digest)`,
    [first, late, ...columns],
  );
}

/** Logs it, unless its owner has shown the same before. */
export async function noteSight(tx: Queries, sight: Sight): Promise<void> {
  const { owner, kind, digest, host, endpointId, url } = sight;
  const added = await tx.prepared<{ ms: number }>(
    `insert into first_sights (owner, kind, digest, host, endpoint_id, url, at)
     values ($1, $2, $3, $4, $5, $6, date_trunc('milliseconds', statement_timestamp()))
     on conflict do nothing returning (1000 * extract(epoch from at))::float8 as ms`,
    [owner, kind, digest, host, endpointId, url],
  );
  await seal(
    tx,
    added.map(({ ms }) => ({ ...sight, at: new Date(Math.round(ms)) })),
  );
}

/** Logs some of the first sights from before the log, and gives their number. */
export async function sealLateSights(tx: Queries, now: Date): Promise<number> {
  const sights = await tx.orm.select().from(firstSights).where(isNull(firstSights.entry)).limit(SIGHTS_PAGE);
  await seal(tx, sights, now);
  return sights.length;
}

/** Page n holds those whose entry is from (n - 1) × 1,000 to just under n × 1,000. */
export function sightsOnPage({ orm }: Queries, page: number): Promise<StoredSight[]> {
  const { entry } = firstSights;
  const isOnPage = and(gte(entry, (page - 1) * SIGHTS_PAGE), lt(entry, page * SIGHTS_PAGE));
  return orm.select().from(firstSights).where(isOnPage).orderBy(entry);
}
