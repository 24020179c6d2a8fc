import { FLAG_MEANINGS } from "@mcp-trust/judge";
import type { Searchable, TitledRow } from "@mcp-trust/store/site";
import { isFresh } from "../feeds/badge.ts";
import { indexRow } from "../feeds/endpoints.ts";
import { type Content, count, type Here, html, line } from "../html/markup.ts";
import { paths } from "../paths.ts";
import type { SearchRow } from "./in-memory.ts";
import { tableRow } from "./table-row.ts";

/** All that a list shows, filters and sorts by. The title is only its listing's claim, so it is quoted. */
export function listedRow(titled: TitledRow, now: Date): Omit<SearchRow, keyof Searchable> {
  const row = indexRow(titled, now);
  const { url, names, flags } = row;
  const others = names.length > 1 && `${count(names.length - 1)} more`;
  const claims = [titled.title && `“${line(titled.title, 60)}”`, names[0] && line(names[0], 70), others];
  return {
    url,
    host: row.host,
    state: row.state,
    score: row.score,
    grade: row.grade,
    flags,
    toolCount: row.toolCount,
    transport: row.transport,
    protocolVersion: row.protocolVersion,
    checkedAt: row.checkedAt,
    capabilities: row.capabilities,
    path: paths.endpoint(row.id),
    address: line(url.replace(/^https:\/\//, ""), 100),
    listedAs: claims.filter(Boolean).join(" · "),
    flagTitles: flags.map((kind) => FLAG_MEANINGS[kind].title),
    isFresh: isFresh(row, titled.graceDays, now),
    hasLeft: titled.leftAt ? true : undefined,
  };
}

export function endpointTable(here: Here, rows: TitledRow[], why?: Map<string, Content>): Content {
  return html`<table class="endpoints"${rows.length === 0 && " hidden"}>
<thead><tr><th>Grade</th><th>Endpoint</th><th>State</th><th>Tools</th><th>Checked</th></tr></thead>
<tbody>${rows.map((row) => tableRow(here, listedRow(row, here.now), why?.get(row.id)))}</tbody></table>`;
}
