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

/** A search lists this many matches at most. */
const MOST_LISTED = 1000;
/** With a filter that most matches fail, it lists fewer, so that it reads about this many. */
const MATCHES_READ = 2000;
const FEWEST_LISTED = 200;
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

/** How many matches a search lists when its filters pass so many of the endpoints. */
export function listedWhen(passing: number, endpoints: number): number {
  if (passing <= FEW_ENDPOINTS) return MOST_LISTED;
  const hundreds = Math.round((MATCHES_READ * passing) / endpoints / 100);
  return Math.min(Math.max(FEWEST_LISTED, 100 * hundreds), MOST_LISTED);
}

/** How many matches to list, and the only endpoints that can be among them if those are few. */
async function planFor(site: Site, filters: Selection): Promise<{ listed: number; ids?: string[] }> {
  if (Object.keys(filters).length === 0 || filters.host !== undefined) return { listed: MOST_LISTED };
  const ordering = await orderingOf(site, "best");
  const { ids, total } = pageOf(ordering, filters, { offset: 0, limit: FEW_ENDPOINTS });
  return {
    listed: listedWhen(total, ordering.groupAt.length),
    ids: total <= FEW_ENDPOINTS ? ids : undefined,
  };
}

async function matches(site: Site, terms: Term[], filters: Selection, sort: Sort): Promise<Selected> {
  const { listed, ids } = await planFor(site, filters);
  const found = await closestMatches(site.db, { ...filters, terms, ids }, sort, site.now, listed + 1);
  return {
    ids: found.slice(0, listed),
    total: Math.min(found.length, listed),
    hasMore: found.length > listed,
  };
}

export async function select(site: Site, selection: Selection, sort: Sort, range: Range): Promise<Selected> {
  const { db, now, remember } = site;
  const { terms, ...filters } = selection;
  if (terms) {
    const key = `matches?${JSON.stringify([selection, sort])}`;
    const found = await remember(key, () => matches(site, terms, filters, sort));
    const ids = found.ids.slice(range.offset, range.offset + range.limit);
    return ids.length > 0 ? { ...found, ids } : { ids, total: 0 };
  }
  if (filters.host === undefined && filters.domain === undefined)
    return pageOf(await orderingOf(site, sort), filters, range);
  const key = `endpoints?${JSON.stringify([filters, sort, range])}`;
  return remember(key, () => selectEndpoints(db, filters, sort, now, range));
}
