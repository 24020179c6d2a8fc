import {
  EXACT_FILTERS,
  LIST_FILTERS,
  type SearchField,
  SORT_KEYS,
  SORTS,
  type Sort,
  termsOf,
} from "@mcp-trust/store/search-terms";
import type { IndexRow } from "../feeds/shapes.ts";
import type { TableRow } from "./table-row.ts";

// The export's search script bundles this, so it imports nothing that needs Node.

/** A row of search.json. `words` is what it is found by, with spaces between. */
export type SearchRow = TableRow & Pick<IndexRow, SearchField | "flags" | "capabilities"> & { words: string };

type Query = Record<string, string | undefined>;

function holds(list: string[] | null, wanted: string | undefined): boolean {
  if (wanted === undefined) return true;
  return list !== null && [...list, list.length > 0 ? "any" : "none"].includes(wanted);
}

function passesFilters(row: SearchRow, query: Query): boolean {
  const { grade } = query;
  const wanted: Record<string, unknown> = { ...query, grade: grade === "none" ? null : grade };
  return (
    LIST_FILTERS.every(([name, field]) => holds(row[field], query[name])) &&
    EXACT_FILTERS.every(([name, field]) => wanted[name] === undefined || row[field] === wanted[name])
  );
}

function comparing(sort: Sort): (a: SearchRow, b: SearchRow) => number {
  return (a, b) => {
    for (const [field, direction] of SORT_KEYS[sort]) {
      const [left, right] = [a[field], b[field]];
      if (left === right) continue;
      if (left === null || right === null) return left === null ? 1 : -1;
      return left < right === (direction === "asc") ? -1 : 1;
    }
    return 0;
  };
}

/** Every match in order, as `find` gives a page of them from the database. */
export function searchRows(rows: SearchRow[], query: Query): SearchRow[] {
  const { address, words } = termsOf(query.q);
  const exact = rows.filter(({ url }) => url === address?.shown);
  if (exact.length > 0 || words?.length === 0) return exact;
  const filters = { ...query, host: address?.host ?? query.host };
  return rows
    .filter((row) => words?.every((word) => ` ${row.words}`.includes(` ${word}`)) ?? true)
    .filter((row) => passesFilters(row, filters))
    .sort(comparing(SORTS.find((sort) => sort === query.sort) ?? "best"));
}
