import { plural } from "@mcp-trust/core";
import { type Cohort, idsAt, searchableRows, titledRows } from "@mcp-trust/store/site";
import { endpointLines, type LinedFile } from "../export/endpoint-lines.ts";
import { groupList } from "../html/changes.ts";
import { splitBar } from "../html/charts.ts";
import { page } from "../html/layout.ts";
import { type Content, count, type Here, html, line } from "../html/markup.ts";
import { noticesOf } from "../html/notices.ts";
import { intro, PAGE_ROWS, pager, quiet, section } from "../html/parts.ts";
import { gradeShares, stateShares } from "../html/shares.ts";
import { cohortsOf, type Spreads, sizeOf, spreadsOf } from "../queries/census.ts";
import { type Group, newestGroups } from "../queries/groups.ts";
import { queryOf, searchLink } from "../search/filters.ts";
import { searchBox, searchForm } from "../search/form.ts";
import {
  agentLinks,
  type Found,
  find,
  parametersOf,
  type Search,
  searchQuery,
} from "../search/in-database.ts";
import { orderingOf } from "../search/selecting.ts";
import { endpointTable, listedRow } from "../search/table.ts";
import { NO_MATCH } from "../search/table-row.ts";
import {
  type Document,
  type Earlier,
  jsonOfEach,
  listOfLines,
  type Route,
  readQuery,
  type Site,
  single,
} from "../site.ts";

const TITLE = "Remote MCP servers, measured";
const LEAD = "We probe the registry's remote servers read-only, grade what we see and publish what changes.";

/** Shown until every endpoint that will be probed has been tried. */
function progress({ settings }: Site, cohorts: Cohort[]): Content {
  const planned = cohorts.filter(({ probeable, sampled }) => probeable && (sampled || !settings.sampleOnly));
  const [all, waiting] = [sizeOf(planned), sizeOf(planned.filter(({ state }) => state === "pending"))];
  if (waiting === 0) return null;
  return html`<p class="notice"><label>A first crawl is under way: ${count(all - waiting)} of
${plural(all, "endpoint")} tried. <progress value="${all - waiting}" max="${all}"></progress></label></p>`;
}

function overview(here: Here, { endpoints, grades, states }: Spreads, recent: Group[]): Content {
  const { root } = here;
  const changes =
    recent.length > 0 ? groupList(here, recent) : quiet("No alarming or breaking change so far.");
  return html`<div class="panels" id="overview">
<section><h2>${plural(endpoints, "endpoint")}, ${count(grades.denominator)} graded</h2>
<h3>Grades</h3>${splitBar(gradeShares(root, grades), grades.denominator)}
<h3>States</h3>${splitBar(stateShares(root, states), endpoints)}
<p class="more"><a href="${root}census/">The whole census</a></p></section>
<section><h2>Changes worth a look</h2>${changes}
<p class="more"><a href="${root}changes/">All changes</a></p></section></div>`;
}

function pageLink({ root, isExport }: Here, search: Search, number: number): string {
  if (isExport) return number === 1 ? root : `${root}list/${number}.html`;
  return searchLink(root, parametersOf({ ...search, page: number }));
}

function tally({ host, page: number = 1 }: Search, { total, hasMore }: Found): string {
  if (total === 0) return number > 1 ? "This page is past the last one." : NO_MATCH;
  const counted = `${plural(total, "endpoint")}${host ? ` on ${line(host, 100)}` : ""}`;
  return hasMore
    ? `More than ${counted} match. Only the closest are listed: add a word or a filter.`
    : counted;
}

function results(here: Here, search: Search, found: Found, spreads: Spreads): Content {
  return html`${found.note?.(here.root)}${searchForm(here, search, spreads.protocolVersions)}
<p id="tally" class="quiet" role="status">${tally(search, found)}</p>
${here.isExport && html`<noscript>${quiet("This copy is static, so search and filters need JavaScript.")}</noscript>`}
${endpointTable(here, found.rows, found.why)}
${pager(search.page ?? 1, found.total, (number) => pageLink(here, search, number))}
${here.isExport && html`<script src="${here.root}search.js" defer></script>`}`;
}

const EMPTY = html`<p>No endpoint is listed yet. A new index first reads the registry, then probes each server in
turn, and this page shows how far it has come. Reload it in a moment.</p>
<p>If it stays empty, <code>mcp-trust status</code> says when the registry was last read.
To look around with no network, run <code>mcp-trust demo</code>.</p>`;

async function indexPage(
  site: Site,
  path: string,
  search: Search,
  finding: Found | Promise<Found>,
): Promise<Document> {
  const isFront = Object.keys(search).length === 0;
  const worthALook = () => newestGroups(site.db, { severities: ["review", "breaking"] }, 3);
  // Together, so that on a busy database they wait once.
  const [found, cohorts, notices, recent] = await Promise.all([
    finding,
    cohortsOf(site),
    noticesOf(site),
    isFront ? site.remember("worth a look", worthALook) : [],
  ]);
  const spreads = spreadsOf(cohorts);
  const body = (here: Here): Content =>
    spreads.endpoints + found.total === 0
      ? section("empty", "The index is empty", EMPTY)
      : [
          isFront && overview(here, spreads, recent),
          section("endpoints", "Endpoints", results(here, search, found, spreads)),
        ];
  return page(site, path, { title: search.q ?? TITLE, section: "" }, (here) => [
    intro(TITLE, LEAD),
    spreads.endpoints > 0 && searchBox(search),
    notices.map((notice) => html`<p class="notice">${notice}</p>`),
    isFront && progress(site, cohorts),
    body(here),
  ]);
}

/** The index past its first page, for an export, which cannot answer `?page=`. */
const laterPages: Route = {
  pattern: /^list\/([1-9]\d{0,4})\.html$/,
  async render(site, [number]) {
    const search = { page: Number(number) };
    const found = await find(site, search);
    return found.total > 0 ? indexPage(site, `list/${number}.html`, search, found) : null;
  },
  async *files(site) {
    const ordering = await orderingOf(site, "best");
    const total = ordering.groupAt.length;
    for (let at = PAGE_ROWS, number = 2; at < total; at += PAGE_ROWS, number++) {
      const found = { rows: await titledRows(site.db, idsAt(ordering, at, at + PAGE_ROWS)), total };
      const path = `list/${number}.html`;
      yield [path, await indexPage(site, path, { page: number }, found)];
    }
  },
};

const SEARCH_ROWS: LinedFile = {
  path: "search.json",
  id: /"path":"endpoints\/(\w+)/,
  lines: ({ db, now }, ids) =>
    jsonOfEach(searchableRows(db, ids), (row) => ({
      ...listedRow(row, now),
      description: row.description,
      toolNames: row.toolNames,
      words: row.words,
    })),
};

/** What an export's search script reads. It is no feed, and its fields may change. */
async function searchData(site: Site, _query: URLSearchParams, earlier?: Earlier): Promise<Document> {
  return listOfLines({ agents: await agentLinks(site) }, "rows", endpointLines(site, SEARCH_ROWS, earlier));
}

export const homeRoutes: Route[] = [
  laterPages,
  // The server searches its database, so this large file is only exported.
  { ...single(SEARCH_ROWS.path, searchData), render: async () => null },
  single("", async (site, query) => {
    const search = readQuery(searchQuery, new URLSearchParams(queryOf(query)));
    return indexPage(site, "", search, find(site, search));
  }),
];
