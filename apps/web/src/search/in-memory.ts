import { closestUrls } from "@mcp-trust/core";
import {
  FILTER_NAMES,
  passesFilters,
  type SearchField,
  SORT_KEYS,
  SORTS,
  type Sort,
} from "@mcp-trust/store/search-terms";
import type { Searchable } from "@mcp-trust/store/site";
import type { IndexRow } from "../feeds/shapes.ts";
import { type Query, valuesOf } from "./filters.ts";
import { matchingRows, type Result } from "./match-in-memory.ts";
import { type AgentLink, bestSpellings, coversHost, narrowing, type Reading, type Sought } from "./sought.ts";
import type { TableRow } from "./table-row.ts";

// The export's search script bundles this, so it imports nothing that needs Node.

/** A row of search.json. */
export type SearchRow = TableRow & Pick<IndexRow, SearchField | "flags" | "capabilities"> & Searchable;

export interface SearchData {
  agents: AgentLink[];
  rows: SearchRow[];
}

function comparing(sort: Sort): (a: Result<SearchRow>, b: Result<SearchRow>) => number {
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

/** Every match in order, as `find` gives a page of them from the database. */
export function searchRows(
  { rows, agents }: SearchData,
  sought: Sought,
  query: Query,
): { found: Result<SearchRow>[]; reading: Reading } {
  const spelt = bestSpellings(sought, closestUrls(sought.addresses, rows));
  if (spelt[0]) return { found: spelt.map((row) => ({ row })), reading: { listedUrl: spelt[0].url } };
  const isOwn = ({ host }: { host: string }): boolean => coversHost(sought, host);
  const reading = { isOnDomain: rows.some(isOwn), agents: sought.hasSubdomains ? agents.filter(isOwn) : [] };
  const { domain, terms } = narrowing(sought, reading.isOnDomain);
  if (terms?.length === 0) return { found: [], reading };
  const matching = terms
    ? matchingRows(rows, terms)
    : (domain ? rows.filter(isOwn) : rows).map((row) => ({ row }));
  const filters = Object.fromEntries(FILTER_NAMES.map((name) => [name, valuesOf(query, name)]));
  const results = matching.filter(({ row }) => passesFilters(row, filters));
  return {
    found: results.sort(comparing(SORTS.find((sort) => sort === query.sort) ?? "relevance")),
    reading,
  };
}
