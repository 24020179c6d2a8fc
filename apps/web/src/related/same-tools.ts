import { plural } from "@mcp-trust/core";
import { endpointsWithTools, sameToolsStamps, titledRows } from "@mcp-trust/store/site";
import { agesOf } from "../feeds/badge.ts";
import { html } from "../html/markup.ts";
import { intro, quiet, section } from "../html/parts.ts";
import { pagedRoute } from "../paged.ts";
import { endpointTable } from "../search/table.ts";
import type { Route } from "../site.ts";

const LEAD = `When we last read them, these endpoints gave identical tool definitions. That is usual for one
server at several addresses, for tenants of a service, and for copies of open-source software.
It does not say who runs them, which came first, or that they behave alike.`;

export const sameToolsRoute: Route = pagedRoute<string>({
  folder: "tools",
  fewestRows: 2,
  stamps: (site) => sameToolsStamps(site.db.scans, agesOf(site)),
  namesFor: async (_site, key) => [key],
  rows: ({ db }, hash) => endpointsWithTools(db, hash),
  title: () => "Endpoints with the same tools",
  async content({ db }, { name, all, shown }) {
    const rows = await titledRows(db, shown);
    return (here) => [
      intro("Endpoints with the same tools", LEAD),
      section("endpoints", plural(all.length, "endpoint"), [
        quiet(html`In the order of their URLs. Tools hash <code>${name}</code>.`),
        endpointTable(here, rows),
      ]),
    ];
  },
});
