import { sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { releaseTexts, withMembers } from "../rounds/texts.ts";

export const HISTORY_BYTES = 20_000_000;

/** What a row costs beyond its text, so that a flood of tiny tools is bounded too. */
const ROW_BYTES = 300;

/**
 * Past the limit, an owner's oldest definitions and diffs go. Its events keep their hashes and
 * names, and the texts under `currentKeys` always stay.
 */
export async function trimHistory(tx: Queries, owner: string, currentKeys: string[]): Promise<void> {
  const [used] = await tx.prepared<{ bytes: number }>(
    `select ((select coalesce(sum(bytes + ${ROW_BYTES}), 0) from text_uses where owner = $1)
       + (select coalesce(sum(diff_bytes), 0) from events where owner = $1))::float8 as bytes`,
    [owner],
  );
  const excess = (used?.bytes ?? 0) - HISTORY_BYTES;
  if (excess <= 0) return;

  const { rows } = await tx.orm.execute<{ key: string | null; id: string | null }>(sql`
    select key, id from (
      select key, id, sum(bytes) over (order by at, id, key rows unbounded preceding) - bytes as freed_before
      from (
        select key, null::bigint as id, used_at as at, bytes + ${ROW_BYTES} as bytes from text_uses
        where owner = ${owner} and key not in (select unnest(${sql.param(await withMembers(tx, currentKeys))}::text[]))
        union all
        select null, id, at, diff_bytes from events where owner = ${owner} and diff_bytes > 0
      ) held
    ) oldest_first where freed_before < ${excess}`);
  await releaseTexts(
    tx,
    [owner],
    rows.flatMap(({ key }) => key ?? []),
  );
  await tx.orm.execute(sql`
    update events set changes = null, all_changes = null, diff_bytes = 0
    where id = any(${sql.param(rows.flatMap(({ id }) => id ?? []))}::bigint[])`);
}
