import type { Transport } from "@mcp-trust/core";
import type { Capability, FlagKind, Grade, State } from "@mcp-trust/judge";
import { and, eq, getTableColumns, gt, isNull, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";
import { whileGraded } from "../rounds/grade-expiry.ts";
import { type EndpointRow, inPages } from "./reading.ts";
import { searchEntries } from "./schema.ts";
import { EXACT_FILTERS, LIST_FILTERS, type SearchField, SORT_KEYS, type Sort } from "./search-terms.ts";

export type TitledRow = EndpointRow & { title: string | null };

export interface Selection {
  /** Each must begin a word of the URL, a name, a title or a tool's name. */
  words?: string[];
  host?: string;
  grade?: Grade | "none";
  state?: State;
  flag?: FlagKind | "any" | "none";
  capability?: Capability | "any" | "none";
  transport?: Transport;
  protocol?: string;
  sort: Sort;
}

/** A search stops at this many matches, so that a common word costs no more in a large index. */
export const MAX_MATCHES = 500;

/** Each field as the feeds publish it. */
function fieldsAt(now: Date): Record<SearchField, SQL> {
  return {
    url: sql`url`,
    host: sql`host`,
    state: sql`state`,
    score: whileGraded("score", now),
    grade: whileGraded("grade", now),
    transport: sql`coalesce(transport, listed_transport)`,
    protocolVersion: sql`protocol_version`,
    toolCount: sql`tool_count`,
    checkedAt: sql`checked_at`,
  };
}

export function orderOf(sort: Sort, now: Date): SQL {
  // By code point, as a browser compares them, whatever the database's locale.
  const fields = { ...fieldsAt(now), url: sql`url collate "C"`, host: sql`host collate "C"` };
  const keys = SORT_KEYS[sort].map(([field, way]) => sql`${fields[field]} ${sql.raw(way)} nulls last`);
  return sql.join([...keys, sql`id`], sql`, `);
}

function holds(list: PgColumn, wanted: string): SQL {
  if (wanted === "any") return sql`${list} <> '{}'`;
  return wanted === "none" ? sql`${list} = '{}'` : sql`${wanted} = any(${list})`;
}

function conditionOf(selection: Selection, now: Date): SQL | undefined {
  const fields = { ...fieldsAt(now), grade: sql`coalesce(${whileGraded("grade", now)}, 'none')` };
  const equalities = EXACT_FILTERS.flatMap(([name, field]) =>
    selection[name] === undefined ? [] : sql`${fields[field]} = ${selection[name]}`,
  );
  const memberships = LIST_FILTERS.map(
    ([name, field]) => selection[name] && holds(endpoints[field], selection[name]),
  );
  return and(sql`left_at is null`, ...memberships, ...equalities);
}

function candidates(selection: Selection, now: Date): SQL {
  const rows = sql`select * from endpoints where ${conditionOf(selection, now)}`;
  if (!selection.words) return rows;
  const query = selection.words.map((word) => `'${word}':*`).join(" & ");
  // Planned apart from the limit, which would tempt the planner to scan the table for a rare word.
  return sql`
    with found as materialized (
      select endpoint_id from search_entries where (listing_words || tool_words) @@ ${query}::tsquery
    )
    select one.* from found, lateral (${rows} and id = endpoint_id limit 1) one limit ${MAX_MATCHES}`;
}

/** The total is zero when the offset is past the end. */
export async function selectEndpoints(
  { orm }: Queries,
  selection: Selection,
  now: Date,
  { offset, limit }: { offset: number; limit: number | null },
): Promise<{ ids: string[]; total: number }> {
  const { rows } = await orm.execute<{ id: string; total: number }>(sql`
    select id, (count(*) over ())::int as total from (${candidates(selection, now)}) chosen
    order by ${orderOf(selection.sort, now)} offset ${offset} limit ${limit}`);
  return { ids: rows.map(({ id }) => id), total: rows[0]?.total ?? 0 };
}

const TITLED = { ...getTableColumns(endpoints), title: searchEntries.title };
const OF_ENDPOINT = eq(searchEntries.endpointId, endpoints.id);

/** In the order of `ids`, less those that are gone. */
export async function titledRows({ orm }: Queries, ids: string[]): Promise<TitledRow[]> {
  const title = sql<string | null>`(select title from search_entries where endpoint_id = id)`;
  const rows = await orm
    .select({ ...TITLED, title })
    .from(endpoints)
    .where(sql`id = any(${sql.param(ids)})`);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** Every listed endpoint with the words that find it, for a search that runs in the browser. */
export async function* searchableRows({ orm }: Queries): AsyncGenerator<TitledRow & { words: string }> {
  const words = sql<string>`coalesce(array_to_string(tsvector_to_array(listing_words || tool_words), ' '), '')`;
  const read = (after: string) =>
    orm
      .select({ ...TITLED, words })
      .from(endpoints)
      .leftJoin(searchEntries, and(OF_ENDPOINT, gt(searchEntries.endpointId, after)))
      .where(and(gt(endpoints.id, after), isNull(endpoints.leftAt)))
      .orderBy(endpoints.id)
      .limit(500);
  for await (const rows of inPages(read, (row) => row.id)) yield* rows;
}
