import { TRANSPORTS } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { CAPABILITIES, FLAG_KINDS, GRADES, STATES } from "@mcp-trust/judge";
import { SORTS, termsOf } from "@mcp-trust/store/search-terms";
import { selectEndpoints, type TitledRow, titledRows } from "@mcp-trust/store/site";
import { z } from "zod";
import { PAGE_ROWS } from "../html/parts.ts";
import { choice, type Site, someText, wholeNumber } from "../site.ts";

export const searchQuery = z.object({
  q: someText(4096).optional(),
  host: someText(300).optional(),
  grade: choice([...GRADES, "none"]).optional(),
  state: choice(STATES).optional(),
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
  /** Whether words were matched, which stops at a limit. */
  isByWords: boolean;
}

export async function find(site: Site, { q, page = 1, sort = "best", ...filters }: Search): Promise<Found> {
  const { db, now } = site;
  const { address, words } = termsOf(q);
  const exact = address ? await titledRows(db, [endpointIdOf(address.normalised)]) : [];
  if (exact.length > 0) return { rows: exact, total: 1, isByWords: false };
  if (words?.length === 0) return { rows: [], total: 0, isByWords: true };
  const selection = { ...filters, sort, words, host: address?.host ?? filters.host };
  const read = () =>
    selectEndpoints(db, selection, now, { offset: (page - 1) * PAGE_ROWS, limit: PAGE_ROWS });
  const { ids, total } = await (q ? read() : site.remember(JSON.stringify([selection, page]), read));
  return { rows: await titledRows(db, ids), total, isByWords: words !== undefined };
}
