import { namespaceMatches } from "@mcp-trust/sources";
import { readInSlices } from "@mcp-trust/store";
import { findListings, type ListingWithRows, NAMES_AT_ONCE, nameStamps } from "@mcp-trust/store/site";
import { agesOf, BADGE_TYPE, badge } from "../feeds/badge.ts";
import { indexRow } from "../feeds/endpoints.ts";
import { page } from "../html/layout.ts";
import { type Content, type Here, html, line } from "../html/markup.ts";
import { badgeToCopy, bullets, facts, intro, PAGE_ROWS, quiet, section } from "../html/parts.ts";
import { KEY, keyOf, namesFor } from "../keys.ts";
import { paths } from "../paths.ts";
import { claimsOf, namespaceTag } from "../report/details.ts";
import { endpointTable } from "../search/table.ts";
import { family, type Route, type Site } from "../site.ts";

const HOSTS_SHOWN = 10;

function content(here: Here, listing: ListingWithRows): Content {
  const { name, rows } = listing;
  const hosts = [...new Set(rows.map(({ host }) => host))].filter(Boolean).slice(0, HOSTS_SHOWN);
  const domains = hosts.map(
    (host) => html`<a href="${here.root}${paths.host(host)}">${line(host, 100)}</a>
${namespaceTag(namespaceMatches(name, host))}`,
  );
  const lead =
    "Anyone can list any URL. This listing speaks for a server's operator only where its namespace matches.";
  const search = `${here.root}?${new URLSearchParams({ q: name })}`;
  const more =
    rows.length > PAGE_ROWS && html`<p class="more"><a href="${search}">All ${rows.length}</a></p>`;
  const lowest = rows.length > 1 && quiet("It shows the lowest grade among these endpoints.");
  return html`${intro(line(name), lead, "Registry name")}
${section("endpoints", "Endpoints", [endpointTable(here, rows.slice(0, PAGE_ROWS)), more])}
<div class="panels">
${section("claims", "What the listing says", [facts(claimsOf(listing)), html`<h3>Hosts</h3>`, bullets(domains)])}
${section("badge", "Badge", [badgeToCopy(here, paths.nameBadge(name), paths.name(name)), lowest])}</div>`;
}

function named({ db }: Site, names: string[]): Promise<ListingWithRows[]> {
  return findListings(db, { names, includeDeleted: true }, names.length);
}

export const nameRoute: Route = family<ListingWithRows>(
  {
    key: KEY,
    nameOf: ({ name }) => name,
    keyOf,
    find: async (site, key) => (await named(site, await namesFor(site.db, "listings", key)))[0],
    stamps: (site) => nameStamps(site.db, agesOf(site)),
    named: (site, names) => readInSlices(names, NAMES_AT_ONCE, (some) => named(site, some)),
  },
  [
    {
      path: "badges/names/{key}.svg",
      render: ({ now }, { status, rows }) =>
        badge(
          status === "deleted"
            ? []
            : rows.map((row) => ({ ...indexRow(row, now), graceDays: row.graceDays })),
          now,
        ),
      api: {
        summary: "A registry name's badge. The key of com.example/tides is com.example~tides",
        answer: BADGE_TYPE,
      },
    },
    {
      path: "names/{key}.html",
      render: (site, listing) =>
        page(site, paths.name(listing.name), { title: listing.name }, (here) => content(here, listing)),
    },
  ],
);
