import { FLAG_MEANINGS } from "@mcp-trust/judge";
import type { TitledRow } from "@mcp-trust/store/site";
import { isFresh } from "../feeds/badge.ts";
import { indexRow } from "../feeds/endpoints.ts";
import { paths } from "../paths.ts";
import { type Content, count, type Here, html, line, type Markup, when } from "./markup.ts";
import { gradeMark, stateMark, tag } from "./parts.ts";

/** The two lines that name an endpoint in a list. The title is only its listing's claim, so it is quoted. */
export function captionOf({ url, names, title }: TitledRow): { address: string; listedAs: string } {
  const others = names.length > 1 && `${count(names.length - 1)} more`;
  const claims = [title && `“${line(title, 60)}”`, names[0] && line(names[0], 70), others];
  return { address: line(url.replace(/^https:\/\//, ""), 100), listedAs: claims.filter(Boolean).join(" · ") };
}

function tableRow(here: Here, titled: TitledRow): Markup {
  const row = indexRow(titled, here.now);
  const { address, listedAs } = captionOf(titled);
  const flags = row.flags.map((kind) => tag({ label: FLAG_MEANINGS[kind].title, tone: "bad" }));
  return html`<tr><td>${gradeMark(row.grade, isFresh(row, here.now))} <b>${row.score}</b></td>
<td><a href="${here.root}${paths.endpoint(row.id)}">${address}</a><small>${listedAs}</small>${flags}</td>
<td>${titled.leftAt ? tag({ label: "Left the registry", tone: "none" }) : stateMark(row.state)}</td>
<td>${row.toolCount}</td><td>${row.checkedAt && when(here, row.checkedAt)}</td></tr>
`;
}

export function endpointTable(here: Here, rows: TitledRow[]): Content {
  return html`<table class="endpoints"${rows.length === 0 && " hidden"}>
<thead><tr><th>Grade</th><th>Endpoint</th><th>State</th><th>Tools</th><th>Checked</th></tr></thead>
<tbody>${rows.map((row) => tableRow(here, row))}</tbody></table>`;
}
