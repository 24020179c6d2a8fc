import { shortHash } from "@mcp-trust/drift";
import { type KeptList, keptList, keptLists, readAhead } from "@mcp-trust/store";
import { toolListStamps } from "@mcp-trust/store/site";
import { SCHEMA_VERSION, SHAPES } from "../feeds/shapes.ts";
import { page } from "../html/layout.ts";
import { html } from "../html/markup.ts";
import { intro } from "../html/parts.ts";
import { family, json, type Route, single } from "../site.ts";
import { COMPARE_PATH, toolListPath } from "./links.ts";

/** A list's file names no endpoint: all that have shown the list share it. */
const toolLists = family<KeptList>(
  {
    key: /[0-9a-f]{16}/,
    nameOf: ({ digest }) => shortHash(digest),
    find: ({ db }, hash) => keptList(db, hash),
    stamps: ({ db }) => toolListStamps(db),
    named: ({ db }, hashes) => readAhead(keptLists(db, hashes)),
  },
  [
    {
      path: toolListPath("{hash}"),
      render: (_site, { digest, tools }) =>
        json({ schemaVersion: SCHEMA_VERSION, hash: shortHash(digest), digest, tools }),
      api: { summary: "A tool list that an endpoint has shown, while it is kept", answer: SHAPES.tools },
    },
  ],
);

/** The browser compares, so one file serves every pair, and no visitor can make the index work out a diff. */
const comparePage = single(COMPARE_PATH, async (site) =>
  page(
    site,
    COMPARE_PATH,
    { title: "Compare two tool lists" },
    ({
      root,
    }) => html`${intro("Compare two tool lists", html`<span id="subject">Any two that the index has kept, by their hashes.</span>`)}
<div id="comparison" aria-live="polite"><noscript><p>This page needs JavaScript. Without it, use
<code>mcp-trust show</code> to save the list of any day.</p></noscript></div>
<script src="${root}compare.js" defer></script>`,
  ),
);

export const versionRoutes: Route[] = [toolLists, comparePage];
