import { plural } from "@mcp-trust/core";
import { readInSlices } from "@mcp-trust/store";
import { type HostSummary, hostStamps, hostSummaries, NAMES_AT_ONCE } from "@mcp-trust/store/site";
import { agesOf } from "../feeds/badge.ts";
import { page } from "../html/layout.ts";
import { type Content, count, type Here, html, line } from "../html/markup.ts";
import { intro, PAGE_ROWS, section } from "../html/parts.ts";
import { KEY, keyOf, namesFor } from "../keys.ts";
import { paths } from "../paths.ts";
import { endpointTable } from "../search/table.ts";
import { family, type Route } from "../site.ts";

function content(here: Here, { host, listed, left, hasAgent, rows }: HostSummary): Content {
  const { root, isExport } = here;
  const only = new URLSearchParams({ host }).toString();
  const lead = html`${plural(listed, "listed endpoint")}${left > 0 && `, and ${count(left)} that left the registry`}.
${hasAgent && html`It also publishes an <a href="${root}${paths.agent(host)}">A2A agent card</a>.`}
${!isExport && html`See <a href="${root}changes/?${only}">its changes</a>.`}`;
  const more =
    listed > rows.length && html`<p class="more"><a href="${root}?${only}">All ${count(listed)}</a></p>`;
  return [
    intro(line(host), lead, "Host"),
    section("endpoints", "Endpoints", [endpointTable(here, rows), more]),
  ];
}

export const hostRoute: Route = family<HostSummary>(
  {
    key: KEY,
    nameOf: ({ host }) => host,
    keyOf,
    find: async ({ db, now }, key) =>
      (await hostSummaries(db, await namesFor(db, "hosts", key), now, PAGE_ROWS))[0],
    stamps: (site) => hostStamps(site.db, agesOf(site)),
    named: ({ db, now }, names) =>
      readInSlices(names, NAMES_AT_ONCE, (hosts) => hostSummaries(db, hosts, now, PAGE_ROWS)),
  },
  [
    {
      path: "hosts/{key}.html",
      render: (site, summary) =>
        page(site, paths.host(summary.host), { title: summary.host }, (here) => content(here, summary)),
    },
  ],
);
