import { BOT_NAME, clip, formatDuration, plural, visible } from "@mcp-trust/core";
import { listedEndpoints, ongoingOutages, readState, SAMPLE_SIZE, tally } from "@mcp-trust/store";
import { html } from "hono/html";
import { indexRow } from "./endpoints.ts";
import { newestGroups, whereOf } from "./groups.ts";
import type { IndexRow } from "./shapes.ts";
import { type Document, type Route, type Site, single } from "./site.ts";

type Markup = ReturnType<typeof html>;

const ROWS = 500;
const STYLE = `body{font:15px/1.5 system-ui,sans-serif;margin:2rem auto;max-width:72rem;padding:0 1rem}
:root{color-scheme:light dark}table{border-collapse:collapse;width:100%}
td,th{border-bottom:1px solid #8884;padding:.3rem .6rem;text-align:left}td a,li{overflow-wrap:anywhere}
.notice{border-left:4px solid #c80;padding:.4rem .8rem}`;

async function page(root: string, title: string, content: Markup): Promise<Document> {
  const markup = await html`<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1"><title>${title}</title>
<link rel="stylesheet" href="${root}style.css"><h1>${title}</h1>${content}</html>`;
  return { type: "text/html; charset=utf-8", body: String(markup) };
}

async function notices({ db, settings }: Site): Promise<string[]> {
  const [outage] = await ongoingOutages(db);
  const failure = (await readState(db, "import"))?.failure;
  return [
    outage &&
      `Our own network has been failing since ${outage.since.toISOString()}. No grade falls because of it.`,
    failure && "The registry could not be read at the last try, so the list may be behind.",
    settings.sampleOnly &&
      `With no contact address, only ${SAMPLE_SIZE} endpoints are probed. Set MCP_TRUST_CONTACT to probe them all.`,
  ].filter((notice) => typeof notice === "string");
}

function tableRow(row: IndexRow): Markup {
  return html`<tr><td>${row.grade ?? "–"}<td>${row.score ?? "–"}<td>${row.state}
<td><a href="api/endpoints/${row.id}.json">${visible(clip(row.url, 120))}</a>
<td>${row.toolCount ?? ""}<td>${row.flags.join(", ")}<td>${row.checkedAt?.slice(0, 16).replace("T", " ")}`;
}

async function home(site: Site): Promise<Document> {
  const { db, now } = site;
  const [graded, others]: [IndexRow[], IndexRow[]] = [[], []];
  for await (const row of listedEndpoints(db)) {
    const group = row.checkedAt ? graded : others;
    if (group.length < ROWS) group.push(indexRow(row, now));
    if (graded.length === ROWS) break;
  }
  const rows = [...graded.sort((a, b) => (b.score ?? -1) - (a.score ?? -1)), ...others].slice(0, ROWS);
  const changes = (await newestGroups(db, {}, 20)).map(
    (group) => html`<li><b>${group.event.severity}</b> ${whereOf(group)}:
<a href="api/events/${group.event.id}.json">${visible(group.event.sentence)}</a>`,
  );
  const feeds = ["index", "drift", "changes", "a2a", "a2a-drift"].map(
    (name) => html`<a href="api/${name}.json">${name}.json</a> · `,
  );
  return page(
    "",
    "MCP Trust Index",
    html`${(await notices(site)).map((notice) => html`<p class="notice">${notice}`)}
<p>${feeds}<a href="changes.atom">Atom</a> · <a href="bot/">About the bot</a>
<h2>Recent changes</h2>${changes.length > 0 ? html`<ul>${changes}</ul>` : html`<p>None yet.`}
<h2>Endpoints</h2><p>Showing ${rows.length} of ${plural((await tally(db)).endpoints, "endpoint")}.
<table><tr><th>Grade<th>Score<th>State<th>Endpoint<th>Tools<th>Flags<th>Checked (UTC)${rows.map(tableRow)}</table>`,
  );
}

function bot({ settings }: Site): Promise<Document> {
  return page(
    "../",
    `About ${BOT_NAME}`,
    html`<p>It completes the MCP handshake, lists tools and reads public documents. It never calls a tool, and never
sends a credential or a payment.
<p>It visits an endpoint at most once every ${formatDuration(settings.intervalMs)}, starts probes of one host at least
${formatDuration(settings.hostSpacingMs)} apart, and honours Retry-After.
<p>${settings.contact ? `To opt out, send the URL to ${settings.contact}.` : "This index has set no contact address."}`,
  );
}

export const pageRoutes: Route[] = [
  single("style.css", async () => ({ type: "text/css; charset=utf-8", body: STYLE })),
  single("bot/", bot),
  single("", home),
];
