import {
  EXACT_FILTERS,
  LIST_FILTERS,
  RELEVANCE,
  type SearchField,
  SORT_KEYS,
  SORTS,
  type Sort,
  TEXT_FIELD_NAMES,
  type TextField,
  termsOf,
} from "@mcp-trust/store/search-terms";
import type { Searchable } from "@mcp-trust/store/site";
import MiniSearch, { type MatchInfo } from "minisearch";
import type { IndexRow } from "../feeds/shapes.ts";
import type { Content } from "../html/markup.ts";
import { type Query, valuesOf } from "./filters.ts";
import type { TableRow } from "./table-row.ts";
import { whyMatched } from "./why.ts";

// The export's search script bundles this, so it imports nothing that needs Node.

/** A row of search.json. */
export type SearchRow = TableRow & Pick<IndexRow, SearchField | "flags" | "capabilities"> & Searchable;

export interface Result {
  row: SearchRow;
  relevance?: number;
  /** Put off, since only one page of results is shown. */
  why?(): Content;
}

function holds(list: string[] | null, wanted: string | undefined): boolean {
  if (wanted === undefined) return true;
  return list !== null && [...list, list.length > 0 ? "any" : "none"].includes(wanted);
}

function passesFilters(row: SearchRow, query: Query): boolean {
  const equals = (field: SearchField, wanted: string[]): boolean =>
    wanted.length === 0 || wanted.includes(String(field === "grade" ? (row.grade ?? "none") : row[field]));
  return (
    LIST_FILTERS.every(([name, field]) => holds(row[field], query[name])) &&
    EXACT_FILTERS.every(([name, field]) => equals(field, valuesOf(query, name)))
  );
}

function comparing(sort: Sort): (a: Result, b: Result) => number {
  return (a, b) => {
    if (sort === "relevance" && a.relevance !== b.relevance) return (b.relevance ?? 0) - (a.relevance ?? 0);
    for (const [field, direction] of SORT_KEYS[sort]) {
      const [left, right] = [a.row[field], b.row[field]];
      if (left === right) continue;
      if (left === null || right === null) return left === null ? 1 : -1;
      return left < right === (direction === "asc") ? -1 : 1;
    }
    return 0;
  };
}

/** `match` names the fields that hold each word found. */
function relevanceOf(match: MatchInfo, words: string[]): number {
  const earned = words.flatMap((word) =>
    RELEVANCE.filter(({ field, isPrefix }) =>
      Object.entries(match).some(
        ([own, fields]) => fields.includes(field) && (isPrefix ? own.startsWith(word) : own === word),
      ),
    ),
  );
  return earned.reduce((sum, { points }) => sum + points, 0);
}

function matching(rows: SearchRow[], words: string[]): Result[] {
  const index = new MiniSearch({
    fields: TEXT_FIELD_NAMES,
    storeFields: ["row"],
    tokenize: (text) => text.split(" "),
    // A page answers one query, so the words that cannot match it are not indexed.
    processTerm: (own) => words.some((word) => own.startsWith(word)) && own,
  });
  index.addAll(rows.map((row, id) => ({ id, row, ...row.words })));
  return index.search(words.join(" "), { prefix: true, combineWith: "AND" }).map(({ row, match }) => ({
    row,
    relevance: relevanceOf(match, words),
    why: () => whyMatched({ ...row, fields: Object.values(match).flat() as TextField[] }, words),
  }));
}

/** Every match in order, as `find` gives a page of them from the database. */
export function searchRows(rows: SearchRow[], query: Query): Result[] {
  const { address, words } = termsOf(query.q);
  const exact = rows.filter(({ url }) => url === address?.shown);
  if (exact.length > 0 || words?.length === 0) return exact.map((row) => ({ row }));
  const filters = { ...query, host: address?.host ?? query.host };
  const passing = rows.filter((row) => passesFilters(row, filters));
  const results = words ? matching(passing, words) : passing.map((row) => ({ row }));
  return results.sort(comparing(SORTS.find((sort) => sort === query.sort) ?? "relevance"));
}
