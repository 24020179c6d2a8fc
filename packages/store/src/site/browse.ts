import type { Transport } from "@mcp-trust/core";
import type { Capability, FlagKind, Grade, State } from "@mcp-trust/judge";
import { and, eq, getTableColumns, gt, inArray, isNull, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";
import { hasChangedSince, whileGraded } from "../rounds/grade-expiry.ts";
import { type EndpointRow, inPages } from "./reading.ts";
import { searchEntries } from "./schema.ts";
import { type Match, QUOTED, rankedEntries } from "./search-match.ts";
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

export type TitledRow = EndpointRow & { title: string | null };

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
  /** By id, if absent. */
  sort?: Sort;
}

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
    selection[name] === undefined ? [] : sql`${fields[field]} in ${[selection[name]].flat()}`,
  );
  const memberships = LIST_FILTERS.map(
    ([name, field]) => selection[name] && holds(endpoints[field], selection[name]),
  );
  return and(
    sql`left_at is null`,
    selection.domain ? isUnder(selection.domain) : undefined,
    selection.ids && inArray(endpoints.id, selection.ids),
    selection.after ? gt(endpoints.id, selection.after) : undefined,
    selection.changedSince && hasChangedSince(selection.changedSince, now),
    ...memberships,
    ...equalities,
  );
}

/** The total is zero when the offset is past the end. */
export async function selectEndpoints(
  db: Queries,
  selection: Selection,
  now: Date,
  { offset, limit }: { offset: number; limit: number | null },
): Promise<{ ids: string[]; total: number }> {
  const { terms, sort } = selection;
  // Each match looks up its endpoint. Left to choose, the planner takes the filters for rare and starts from those.
  const source = terms
    ? sql`(${await rankedEntries(db, terms)}) matches,
        lateral (select * from endpoints where id = endpoint_id offset 0) endpoints`
    : sql`endpoints`;
  const relevance = terms && sort === "relevance" ? sql`relevance desc,` : undefined;
  const { rows } = await db.orm.execute<{ id: string; total: number }>(sql`
    select id, count(*) over ()::int as total from ${source} where ${conditionOf(selection, now)}
    order by ${relevance} ${sort ? orderOf(sort, now) : sql`id`} offset ${offset} limit ${limit}`);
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

/** `words` has each field's words, with spaces between. */
export type Searchable = Pick<Match, keyof typeof QUOTED> & { words: Record<TextField, string> };

/** Every listed endpoint with the words that find it, for a search that runs in the browser. */
export async function* searchableRows({ orm }: Queries): AsyncGenerator<TitledRow & Searchable> {
  const pairs = Object.entries(TEXT_FIELDS).map(
    ([field, [column, weight]]) =>
      `'${field}', array_to_string(tsvector_to_array(ts_filter(${column}, '{${weight}}')), ' ')`,
  );
  const words = sql<Searchable["words"]>`json_build_object(${sql.raw(pairs.join(", "))})`;
  const read = (after: string) =>
    orm
      .select({ ...TITLED, ...QUOTED, words })
      .from(endpoints)
      .innerJoin(searchEntries, and(OF_ENDPOINT, gt(searchEntries.endpointId, after)))
      .where(and(gt(endpoints.id, after), isNull(endpoints.leftAt)))
      .orderBy(endpoints.id)
      .limit(500);
  for await (const rows of inPages(read, (row) => row.id)) yield* rows;
}
