import type { IndexRow } from "../feeds/shapes.ts";
import { type Content, type Here, html, type Markup, when } from "../html/markup.ts";
import { gradeMark, stateMark, tag } from "../html/parts.ts";

// The export's search script bundles this, so it imports nothing that needs Node.

export const NO_MATCH = "No endpoint matches.";

/** What a list shows of one endpoint. */
export interface TableRow extends Pick<IndexRow, "grade" | "score" | "state" | "toolCount" | "checkedAt"> {
  /** Of its report, from the site's root. */
  path: string;
  address: string;
  listedAs: string;
  flagTitles: string[];
  isFresh: boolean;
  hasLeft?: true;
}

export function tableRow(
  here: Pick<Here, "root" | "now" | "isExport">,
  row: TableRow,
  why?: Content,
): Markup {
  const flags = row.flagTitles.map((label) => tag({ label, tone: "bad" }));
  return html`<tr><td>${gradeMark(row.grade, row.isFresh)} <b>${row.score}</b></td>
<td><a href="${here.root}${row.path}">${row.address}</a><small>${row.listedAs}</small>${why}${flags}</td>
<td>${row.hasLeft ? tag({ label: "Left the registry", tone: "none" }) : stateMark(row.state)}</td>
<td>${row.toolCount}</td><td>${row.checkedAt && when(here, row.checkedAt)}</td></tr>
`;
}
