import { LIST_PREFIX } from "@mcp-trust/judge/record";
import { eq, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { events } from "../db/schema.ts";
import { releaseTexts, withMembers } from "../rounds/texts.ts";
import { briefFacts, HAS_LONG_FACTS } from "./events.ts";

export const HISTORY_BYTES = 20_000_000;

/** What a row costs beyond its text, so that a flood of tiny tools is bounded too. */
const ROW_BYTES = 300;

/** What an event holds beyond the part that is kept for good. */
const EVENT_BYTES = `diff_bytes + case when ${HAS_LONG_FACTS} then octet_length(facts) else 0 end`;

/**
 * Past the limit, an owner's oldest definitions and diffs go. Its events keep their hashes and
 * the names that feeds show, and the texts under `currentKeys` always stay.
 */
export async function trimHistory(tx: Queries, owner: string, currentKeys: string[]): Promise<void> {
  const [used] = await tx.prepared<{ bytes: number }>(
    `select ((select coalesce(sum(bytes + ${ROW_BYTES}), 0) from text_uses where owner = $1)
       + (select coalesce(sum(${EVENT_BYTES}), 0) from events where owner = $1))::float8 as bytes`,
    [owner],
  );
  const excess = (used?.bytes ?? 0) - HISTORY_BYTES;
  if (excess <= 0) return;

  // A list goes before the tools that were saved with it, so that one that is kept is whole.
  const isList = sql`starts_with(key, ${LIST_PREFIX})`;
  const { rows } = await tx.orm.execute<{ key: string | null; id: string | null }>(sql`
    select key, id from (
      select key, id, sum(bytes) over (order by at, id, not ${isList}, key rows unbounded preceding) - bytes as freed_before
      from (
        select key, null::bigint as id, used_at as at, bytes + ${ROW_BYTES} as bytes from text_uses
        where owner = ${owner} and key not in (select unnest(${sql.param(await withMembers(tx, currentKeys))}::text[]))
        union all
        select null, id, at, ${sql.raw(EVENT_BYTES)} from events where owner = ${owner} and ${sql.raw(EVENT_BYTES)} > 0
      ) held
    ) oldest_first where freed_before < ${excess}`);
  await releaseTexts(
    tx,
    [owner],
    rows.flatMap(({ key }) => key ?? []),
  );
  const trimmed = await tx.orm.execute<{ id: string; is_long: boolean }>(sql`
    update events set changes = case when diff_bytes = 0 then changes end, all_changes = null, diff_bytes = 0
    where id = any(${sql.param(rows.flatMap(({ id }) => id ?? []))}::bigint[])
    returning id, ${sql.raw(HAS_LONG_FACTS)} as is_long`);
  for (const id of trimmed.rows.filter((row) => row.is_long).map((row) => Number(row.id))) {
    const facts = await briefFacts(tx, id);
    await tx.orm.update(events).set({ facts }).where(eq(events.id, id));
  }
}
