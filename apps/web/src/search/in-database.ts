import { TRANSPORTS } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { CAPABILITIES, FLAG_KINDS, GRADES, STATES } from "@mcp-trust/judge";
import { SORTS, type Term, termsOf } from "@mcp-trust/store/search-terms";
import { matchesOf, selectEndpoints, type TitledRow, titledRows } from "@mcp-trust/store/site";
import { z } from "zod";
import type { Content } from "../html/markup.ts";
import { PAGE_ROWS } from "../html/parts.ts";
import { choice, type Site, someText, wholeNumber } from "../site.ts";
import { whyMatched } from "./why.ts";

function choices<const Value extends string>(values: readonly Value[]) {
  return z
    .string()
    .transform((text) => text.split(","))
    .pipe(z.array(choice(values)));
}

export const searchQuery = z.object({
  q: someText(4096).optional(),
  host: someText(300).optional(),
  grade: choices([...GRADES, "none"]).optional(),
  state: choices(STATES).optional(),
  flag: choice([...FLAG_KINDS, "any", "none"]).optional(),
  capability: choice([...CAPABILITIES, "any", "none"]).optional(),
  transport: choice(TRANSPORTS).optional(),
  protocol: someText(100).optional(),
  sort: choice(SORTS).optional(),
  page: wholeNumber(100_000).optional(),
});
export type Search = z.infer<typeof searchQuery>;

export interface Found {
  rows: TitledRow[];
  total: number;
  /** Why each row matched, by its id, in a search by words. */
  why?: Map<string, Content>;
}

export async function find(
  site: Site,
  { q, page = 1, sort = "relevance", ...filters }: Search,
): Promise<Found> {
  const { db, now } = site;
  const { address, terms } = termsOf(q);
  const exact = address ? await titledRows(db, [endpointIdOf(address.normalised)]) : [];
  if (exact.length > 0) return { rows: exact, total: 1 };
  if (terms?.length === 0) return { rows: [], total: 0 };
  const selection = { ...filters, sort, terms, host: address?.host ?? filters.host };
  const read = () =>
    selectEndpoints(db, selection, now, { offset: (page - 1) * PAGE_ROWS, limit: PAGE_ROWS });
  const { ids, total } = await site.remember(JSON.stringify([selection, page]), read);
  const why = terms && (await explain(site, ids, terms));
  return { rows: await titledRows(db, ids), total, why };
}

async function explain({ db }: Site, ids: string[], terms: Term[]): Promise<Map<string, Content>> {
  return new Map([...(await matchesOf(db, ids, terms))].map(([id, match]) => [id, whyMatched(match, terms)]));
}

/** A search as the parameters of its address. */
export function parametersOf(search: Search): Record<string, string> {
  return Object.fromEntries(Object.entries(search).map(([name, value]) => [name, String(value)]));
}
