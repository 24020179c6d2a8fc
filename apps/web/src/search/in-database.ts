import { TRANSPORTS } from "@mcp-trust/core";
import { CAPABILITIES, FLAG_KINDS, GRADES, STATES } from "@mcp-trust/judge";
import { SORTS, type Term } from "@mcp-trust/store/search-terms";
import {
  agentHosts,
  endpointsSpelt,
  isAnyListedOn,
  matchesOf,
  type Selection,
  type TitledRow,
  titledRows,
} from "@mcp-trust/store/site";
import { z } from "zod";
import type { Content } from "../html/markup.ts";
import { PAGE_ROWS } from "../html/parts.ts";
import { paths } from "../paths.ts";
import { choice, type Site, someText, wholeNumber } from "../site.ts";
import { select } from "./selecting.ts";
import { type AgentLink, bestSpellings, narrowing, readingNote, soughtBy } from "./sought.ts";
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
  /** Whether a search has more matches than it lists. */
  hasMore?: boolean;
  /** Why each row matched, by its id, in a search by words. */
  why?: Map<string, Content>;
  /** How the search box was read, unless it held plain words. */
  note?(root: string): Content;
}

/** What the search box selects, and a note on how it was read. */
export async function readSearchBox(
  site: Site,
  q: string | undefined,
): Promise<Pick<Selection, "ids" | "terms" | "domain" | "host"> & Pick<Found, "note">> {
  const { db } = site;
  const sought = soughtBy(q);
  const spelt = bestSpellings(sought, await endpointsSpelt(db, sought.addresses));
  if (spelt[0]) {
    const reading = { listedUrl: spelt[0].url };
    return { ids: spelt.map(({ id }) => id), note: (root) => readingNote(root, false, sought, reading) };
  }
  const isOnDomain = !!sought.domain && (await isAnyListedOn(db, sought.domain, !!sought.hasSubdomains));
  const agents = isOnDomain && sought.hasSubdomains ? await agentLinks(site, sought.domain) : [];
  const note = (root: string): Content => readingNote(root, false, sought, { isOnDomain, agents });
  const { domain, terms } = narrowing(sought, isOnDomain);
  if (terms?.length === 0) return { ids: [], note };
  return { terms, ...(domain && (sought.hasSubdomains ? { domain } : { host: domain })), note };
}

export async function find(
  site: Site,
  { q, page = 1, sort = "relevance", ...filters }: Search,
): Promise<Found> {
  const { db } = site;
  const { note, ...narrowed } = await readSearchBox(site, q);
  if (narrowed.ids) return { rows: await titledRows(db, narrowed.ids), total: narrowed.ids.length, note };
  const { terms } = narrowed;
  const range = { offset: (page - 1) * PAGE_ROWS, limit: PAGE_ROWS };
  const { ids, ...count } = await select(site, { ...filters, ...narrowed }, sort, range);
  const why = terms && (await explain(site, ids, terms));
  return { rows: await titledRows(db, ids), ...count, why, note };
}

export async function agentLinks({ db }: Site, domain?: string): Promise<AgentLink[]> {
  return (await agentHosts(db, domain)).map((host) => ({ host, path: paths.agent(host) }));
}

async function explain({ db }: Site, ids: string[], terms: Term[]): Promise<Map<string, Content>> {
  return new Map([...(await matchesOf(db, ids, terms))].map(([id, match]) => [id, whyMatched(match, terms)]));
}

/** A search as the parameters of its address. */
export function parametersOf(search: Search): Record<string, string> {
  return Object.fromEntries(Object.entries(search).map(([name, value]) => [name, String(value)]));
}
