import { visible } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import type { Change } from "@mcp-trust/judge";
import { readState } from "@mcp-trust/store";
import { readEventFilter } from "./event-filter.ts";
import { type Group, newestGroups, whereOf } from "./groups.ts";
import { type Document, type Route, type Site, single } from "./site.ts";

const ENTRIES = 100;

/** `visible` also takes out the control characters that XML cannot hold in any form. */
function text(raw: string): string {
  return escapeMarkup(visible(raw).replace(/[\ufffe\uffff]/g, "\ufffd"));
}

function escapeMarkup(raw: string): string {
  return raw.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function changeHtml({ sentence, words }: Change): string {
  const diff = words?.map(({ op, text: piece }) => {
    const shown = text(piece.replace(/\s+/g, " "));
    return op === "same" ? shown : op === "added" ? `<ins>${shown}</ins>` : `<del>${shown}</del>`;
  });
  return `<li>${text(sentence)}${diff ? `<blockquote>${diff.join("")}</blockquote>` : ""}</li>`;
}

function entry(group: Group, epoch: string, base: string): string {
  const { id, severity, kind, sentence, url, changes, at } = group.event;
  const content = `<p>${text(url ?? "")}</p><p>${text(sentence)}</p><ul>${changes?.map(changeHtml).join("") ?? ""}</ul>`;
  return `<entry>
<id>urn:mcp-trust:${epoch}:event:${id}</id>
<title>${text(`[${severity}] ${whereOf(group)}: ${sentence}`)}</title>
<link href="${base}api/events/${id}.json"/>
<published>${at.toISOString()}</published>
<updated>${group.newestAt.toISOString()}</updated>
<category term="${severity}"/><category term="${kind}"/>
<content type="html">${escapeMarkup(content)}</content>
</entry>
`;
}

async function feed(
  { db, settings }: Site,
  path: string,
  query: URLSearchParams,
  title: string,
): Promise<Document> {
  const groups = await newestGroups(db, readEventFilter(query), ENTRIES);
  const epoch = (await readState(db, "epoch")) ?? "";
  const base = text(settings.publicUrl ? `${settings.publicUrl}/trust/` : "");
  const body = `<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>urn:mcp-trust:${epoch}:feed:${sha256(String(query)).slice(0, 16)}</id>
<title>MCP Trust Index: ${title}</title>
<author><name>MCP Trust Index</name></author>
<link rel="self" href="${base}${text(path)}"/>
<link href="${base || "./"}"/>
<updated>${(groups[0]?.newestAt ?? new Date(0)).toISOString()}</updated>
${groups.map((group) => entry(group, epoch, base)).join("")}</feed>
`;
  return { type: "application/atom+xml; charset=utf-8", body };
}

function atomRoute(path: string, title: string, fixed: Record<string, string> = {}): Route {
  return single(path, (site, query) => {
    const filters = new URLSearchParams(query);
    for (const [name, value] of Object.entries(fixed)) filters.set(name, value);
    return feed(site, query.size > 0 ? `${path}?${query}` : path, filters, title);
  });
}

export const atomRoutes: Route[] = [
  atomRoute("changes.atom", "changes"),
  atomRoute("review.atom", "changes worth a look", { severity: "review" }),
];
