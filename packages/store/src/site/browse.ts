import type { Transport } from "@mcp-trust/core";
import type { Capability, FlagKind, Grade, State } from "@mcp-trust/judge";
import { and, eq, gt, isNull, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { inPages, readAhead } from "../db/batches.ts";
import type { Database, Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";
import { hasChangedSince, whileGraded } from "../rounds/grade-expiry.ts";
import { isAmong, SHOWN, type ShownRow } from "./reading.ts";
import { searchEntries } from "./schema.ts";
import { type Match, matchingEntries, QUOTED, SEARCH_SETTINGS } from "./search-match.ts";
import {
  EXACT_FILTERS,
  LIST_FILTERS,
  type SearchField,
  SORT_KEYS,
  type Sort,
  TEXT_FIELDS,
  type Term,
  type TextField,
} from "./search-terms.ts";
import { isUnder } from "./spellings.ts";

export type TitledRow = ShownRow & { title: string | null };

export interface Selection {
  /** Not empty. */
  terms?: Term[];
  host?: string;
  /** With its subdomains. */
  domain?: string;
  grade?: (Grade | "none")[];
  state?: State[];
  flag?: FlagKind | "any" | "none";
  capability?: Capability | "any" | "none";
  transport?: Transport;
  protocol?: string;
  ids?: string[];
  changedSince?: Date;
  /** Only higher ids. */
  after?: string;
}

export interface Range {
  offset: number;
  limit: number;
}

export interface Page {
  ids: string[];
  /** Zero when the offset is past the end. */
  total: number;
}

/** Each field as the feeds publish it. */
export function fieldsAt(now: Date): Record<SearchField, SQL> {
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
    selection[name] === undefined ? [] : sql`${fields[field]} in ${[selection[name]].flat()}`,
  );
  const memberships = LIST_FILTERS.map(
    ([name, field]) => selection[name] && holds(endpoints[field], selection[name]),
  );
  return and(
    sql`left_at is null`,
    selection.domain ? isUnder(selection.domain) : undefined,
    isAmong(selection.ids),
    selection.after ? gt(endpoints.id, selection.after) : undefined,
    selection.changedSince && hasChangedSince(selection.changedSince, now),
    ...memberships,
    ...equalities,
  );
}

/** Without words. It reads all that are selected, so a host or a domain should narrow them. */
export async function selectEndpoints(
  { orm }: Queries,
  selection: Omit<Selection, "terms">,
  sort: Sort,
  now: Date,
  { offset, limit }: Range,
): Promise<Page> {
  const { rows } = await orm.execute<{ id: string; total: number }>(sql`
    select id, count(*) over ()::int as total from endpoints where ${conditionOf(selection, now)}
    order by ${orderOf(sort, now)} offset ${offset} limit ${limit}`);
  return { ids: rows.map(({ id }) => id), total: rows[0]?.total ?? 0 };
}

/** Runs a query over the selected endpoints. With words, they have a `relevance` and the closest come first. */
function idsFrom(
  db: Database,
  selection: Selection,
  now: Date,
  query: (rows: SQL) => SQL,
): Promise<string[]> {
  const { terms, ids, host } = selection;
  const read = async ({ orm }: Queries, source: SQL): Promise<string[]> => {
    const selected = sql`select * from ${source} where ${conditionOf(selection, now)}`;
    return (await orm.execute<{ id: string }>(query(selected))).rows.map(({ id }) => id);
  };
  if (!terms) return read(db, sql`endpoints`);
  const ofHost = host === undefined ? undefined : sql`array(select id from endpoints where host = ${host})`;
  return db.snapshot(async (tx) => {
    await tx.orm.execute(SEARCH_SETTINGS);
    const matches = await matchingEntries(tx, terms, ids ? sql`${sql.param(ids)}::text[]` : ofHost);
    // Each match looks up its endpoint. Left to choose, the planner takes the filters for rare and starts from those.
    return read(
      tx,
      sql`(${matches}) matches, lateral (select * from endpoints where id = endpoint_id offset 0) endpoints`,
    );
  });
}

export function lowestIds(db: Database, selection: Selection, now: Date, limit: number): Promise<string[]> {
  // The planner takes a change for common, and would walk every id in order to find a few.
  const fence = selection.changedSince && sql`offset 0`;
  return idsFrom(
    db,
    selection,
    now,
    (rows) => sql`select id from (${rows} ${fence}) selected order by id limit ${limit}`,
  );
}

/** All matches in the given order, or the closest ones if there are more than `limit`. */
export function closestMatches(
  db: Database,
  selection: Selection & { terms: Term[] },
  sort: Sort,
  now: Date,
  limit: number,
): Promise<string[]> {
  const order = sql`${sort === "relevance" ? sql`relevance desc,` : undefined} ${orderOf(sort, now)}`;
  return idsFrom(
    db,
    selection,
    now,
    (rows) => sql`select id from (${rows} limit ${limit}) closest order by ${order}`,
  );
}

const TITLED = { ...SHOWN, title: searchEntries.title };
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

/** `words` has each field's words, with spaces between. */
export type Searchable = Pick<Match, keyof typeof QUOTED> & { words: Record<TextField, string> };

/** Every listed endpoint with the words that find it, for a search that runs in the browser. */
export function searchableRows({ orm }: Queries, ids?: string[]): AsyncGenerator<TitledRow & Searchable> {
  const pairs = Object.entries(TEXT_FIELDS).map(
    ([field, [column, weight]]) =>
      `'${field}', array_to_string(tsvector_to_array(ts_filter(${column}, '{${weight}}')), ' ')`,
  );
  const words = sql<Searchable["words"]>`json_build_object(${sql.raw(pairs.join(", "))})`;
  const read = (after: string) =>
    orm
      .select({ ...TITLED, ...QUOTED, words })
      .from(endpoints)
      .innerJoin(
        searchEntries,
        and(OF_ENDPOINT, gt(searchEntries.endpointId, after), isAmong(ids, searchEntries.endpointId)),
      )
      .where(and(gt(endpoints.id, after), isNull(endpoints.leftAt), isAmong(ids)))
      .orderBy(endpoints.id)
      .limit(500);
  return readAhead(inPages(read, (row) => row.id));
}
