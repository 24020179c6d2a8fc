// The ids on one page of the index or of a search, at a cost that does not grow with the index.
import type { Sort, Term } from "@mcp-trust/store/search-terms";
import {
  closestMatches,
  type Ordering,
  type Page,
  pageOf,
  type Range,
  readOrdering,
  type Selection,
  selectEndpoints,
} from "@mcp-trust/store/site";
import type { Site } from "../site.ts";

/** A search lists no more matches than this. */
const MOST_MATCHES = 1000;
/** When the filters leave no more endpoints than this, a search starts from those and not from its words. */
const FEW_ENDPOINTS = 5000;

export interface Selected extends Page {
  /** Whether there are more matches than `total`. */
  hasMore?: boolean;
}

export function orderingOf({ db, now, remember }: Site, sort: Sort): Promise<Ordering> {
  // With no words, these two are one order.
  const order = sort === "relevance" ? "best" : sort;
  return remember(`ordering by ${order}`, () => readOrdering(db.scans, order, now));
}

/** One more than are listed, if there is one. */
async function matches(site: Site, terms: Term[], filters: Selection, sort: Sort): Promise<string[]> {
  const mayBeFew = Object.keys(filters).length > 0 && filters.host === undefined;
  const passing =
    mayBeFew && pageOf(await orderingOf(site, "best"), filters, { offset: 0, limit: FEW_ENDPOINTS });
  const ids = passing && passing.total <= FEW_ENDPOINTS ? passing.ids : undefined;
  return closestMatches(site.db, { ...filters, terms, ids }, sort, site.now, MOST_MATCHES + 1);
}

export async function select(site: Site, selection: Selection, sort: Sort, range: Range): Promise<Selected> {
  const { db, now, remember } = site;
  const { terms, ...filters } = selection;
  if (terms) {
    const key = `matches?${JSON.stringify([selection, sort])}`;
    const found = await remember(key, () => matches(site, terms, filters, sort));
    const listed = found.slice(0, MOST_MATCHES);
    const ids = listed.slice(range.offset, range.offset + range.limit);
    return { ids, total: ids.length > 0 ? listed.length : 0, hasMore: found.length > listed.length };
  }
  if (filters.host === undefined && filters.domain === undefined)
    return pageOf(await orderingOf(site, sort), filters, range);
  const key = `endpoints?${JSON.stringify([filters, sort, range])}`;
  return remember(key, () => selectEndpoints(db, filters, sort, now, range));
}
