import { normaliseUrl, TRANSPORTS } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { FLAG_KINDS, GRADES, STATES } from "@mcp-trust/judge";
import { SORTS, selectEndpoints, type TitledRow, titledRows, wordsOf } from "@mcp-trust/store/site";
import { z } from "zod";
import { PAGE_ROWS } from "../html/parts.ts";
import { choice, type Site, someText, wholeNumber } from "../site.ts";

export const MAX_WORDS = 12;

export const searchQuery = z.object({
  q: someText(4096).optional(),
  host: someText(300).optional(),
  grade: choice([...GRADES, "none"]).optional(),
  state: choice(STATES).optional(),
  flag: choice([...FLAG_KINDS, "any", "none"]).optional(),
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

/** A pasted URL finds its endpoint, or else those of its host. Anything else is matched by its words. */
export async function find(site: Site, { q, page = 1, sort = "best", ...filters }: Search): Promise<Found> {
  const { db, now } = site;
  const address = q?.includes("://") ? normaliseUrl(q) : null;
  const exact = address ? await titledRows(db, [endpointIdOf(address.normalised)]) : [];
  if (exact.length > 0) return { rows: exact, total: 1, isByWords: false };

  const words = q === undefined || address ? undefined : [...new Set(wordsOf(q))].slice(0, MAX_WORDS);
  if (words?.length === 0) return { rows: [], total: 0, isByWords: true };
  const selection = { ...filters, sort, words, host: address?.host ?? filters.host };
  const read = () =>
    selectEndpoints(db, selection, now, { offset: (page - 1) * PAGE_ROWS, limit: PAGE_ROWS });
  const { ids, total } = await (q ? read() : site.remember(JSON.stringify([selection, page]), read));
  return { rows: await titledRows(db, ids), total, isByWords: words !== undefined };
}
