import { shortHash } from "@mcp-trust/drift";
import { type EndpointRecord, keysOf, LIST_PREFIX, listKey } from "@mcp-trust/judge/record";
import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { releaseTexts } from "../rounds/texts.ts";

/** Over a year of a server that shows a new list in each round. */
export const VERSIONS_KEPT = 2000;
/** Lists share their tools in the database, but each is exported whole. */
export const LIST_BYTES_KEPT = 100_000_000;

/** The digests of the whole lists that the latest round read, in that order. */
export function listsRead({ verdict, latest }: EndpointRecord): string[] {
  if (verdict.state !== "live" || !latest.rest.list?.complete) return [];
  const confirming = latest.rest.confirmingList?.complete ? latest.confirmingList : null;
  return [...new Set([latest.list, confirming])].filter((digest) => digest !== null);
}

/** The statement that makes the newest version last up to `at`. It returns no row when that is another list. */
export function extendingVersion(endpointId: SQL, digest: SQL, at: SQL): SQL {
  return sql`update tool_versions set last_seen_at = greatest(last_seen_at, ${at})
    where endpoint_id = ${endpointId} and digest = ${digest}
      and number = (select max(number) from tool_versions where endpoint_id = ${endpointId})
    returning number`;
}

/** Resolves to its number. */
async function addVersion(tx: Queries, endpointId: string, digest: string, at: string): Promise<number> {
  const [added] = await tx.prepared<{ number: number }>(
    `insert into tool_versions (endpoint_id, number, hash, digest, first_seen_at, last_seen_at, tool_count, bytes)
     select $1, (select coalesce(max(number), 0) + 1 from tool_versions where endpoint_id = $1), $2, $3, $4, $4,
       count(*), coalesce(sum((select bytes from text_uses where owner = $1 and key = member)), 0)
     from json_array_elements_text((select body::json from texts where key = $5)) member
     returning number`,
    [endpointId, shortHash(digest), digest, at, listKey(digest)],
  );
  return added?.number ?? 0;
}

/** Past the limit of bytes the oldest versions lose their lists, and past that of rows they go. */
async function trimVersions(tx: Queries, endpointId: string, record: EndpointRecord): Promise<void> {
  const surplus = await tx.prepared<{ key: string }>(
    `with aged as (
       delete from tool_versions where endpoint_id = $1
         and number <= (select max(number) from tool_versions where endpoint_id = $1) - ${VERSIONS_KEPT}
     ), lists as (
       select '${LIST_PREFIX}' || digest as key, sum(max(bytes)) over (order by max(number) desc) as total
       from tool_versions where endpoint_id = $1 group by digest
     )
     select key from lists join text_uses using (key)
     where owner = $1 and total > ${LIST_BYTES_KEPT} and key <> all($2)`,
    [endpointId, keysOf(record)],
  );
  const keys = surplus.map(({ key }) => key);
  if (keys.length > 0) await releaseTexts(tx, [endpointId], keys);
}

/**
 * Adds a round to the endpoint's timeline. The round's texts must be saved already, and its first list
 * must have been tried with `extendingVersion`. A second list differs from the first, so it is a new version.
 */
export async function recordVersions(
  tx: Queries,
  endpointId: string,
  record: EndpointRecord,
  wasFirstKnown: boolean,
): Promise<void> {
  const { at } = record.latest.rest;
  for (const digest of listsRead(record).slice(wasFirstKnown ? 1 : 0)) {
    if ((await addVersion(tx, endpointId, digest, at)) > 1) await trimVersions(tx, endpointId, record);
  }
}
