// On the page that compares two tool lists. It runs the same diff as the index, on the published lists.
import { type Json, plural, UserError } from "@mcp-trust/core";
import { type HashedList, hashTools } from "@mcp-trust/drift";
import { toolChanges } from "@mcp-trust/judge/changes";
import type { Report } from "../feeds/shapes.ts";
import { changeCard } from "../html/change-card.ts";
import { type Content, count, html, line, utc } from "../html/markup.ts";
import { quiet, select } from "../html/parts.ts";
import { toolListPath } from "../versions/links.ts";

type Pair = Record<"from" | "to", string>;

const CHANGES_SHOWN = 500;

const root = document.documentElement.dataset.root ?? "";
const query = new URLSearchParams(location.search);
const given = (name: string): string => query.get(name)?.trim().toLowerCase() ?? "";

function fill(selector: string, content: Content): void {
  const part = document.querySelector(selector);
  // The `html` tag escapes every text.
  if (part) part.innerHTML = html`${content}`;
}

/** Null when there is no such file. For that, a bucket answers 403, and some hosts their front page. */
async function read<Value>(path: string): Promise<Value | null> {
  const response = await fetch(root + path);
  if (!response.ok && ![403, 404].includes(response.status)) throw new Error(`HTTP ${response.status}`);
  return response.ok && !response.headers.get("content-type")?.includes("html") ? response.json() : null;
}

async function listOf(hash: string): Promise<HashedList> {
  if (!/^[0-9a-f]{16}$/.test(hash))
    throw new UserError(`“${line(hash, 40)}” is not a list's hash, which has 16 hex digits.`);
  const file = await read<{ tools: Json[] }>(toolListPath(hash));
  if (!file) throw new UserError(`The index keeps no list with the hash ${hash}.`);
  return hashTools(file.tools);
}

/** A list that was shown more than once is offered once, under its first date. */
function optionsOf({ toolVersions }: Report): [hash: string, label: string][] {
  const kept = toolVersions.filter(({ kept }) => kept);
  return [
    ...new Map(kept.map(({ hash, firstSeenAt }) => [hash, `${utc(firstSeenAt)} · ${hash.slice(0, 8)}`])),
  ];
}

function form(report: Report | null, pair: Pair): Content {
  const options = report ? optionsOf(report) : [];
  const field = (name: keyof Pair, label: string): Content =>
    options.some(([hash]) => hash === pair[name])
      ? select(name, label, options, pair[name])
      : html`<label>${label}<input name="${name}" value="${pair[name]}" placeholder="A list's hash" required></label>`;
  return html`<form class="filters pair" autocomplete="off">
${report && html`<input type="hidden" name="endpoint" value="${report.id}">`}
${field("from", "From")}${field("to", "To")}<button>Compare</button></form>`;
}

async function differences({ from, to }: Pair): Promise<Content> {
  const [before, after] = await Promise.all([listOf(from), listOf(to)]);
  const changes = toolChanges(before, after);
  const link = (hash: string, { tools }: HashedList): Content =>
    html`<a href="${root}${toolListPath(hash)}"><code>${hash}</code></a> (${plural(tools.length, "tool")})`;
  return html`<h2>${from === to ? "The same list" : plural(changes.length, "change")}</h2>
${quiet(html`From ${link(from, before)} to ${link(to, after)}`)}
<ul class="boxes">${changes.slice(0, CHANGES_SHOWN).map(changeCard)}</ul>
${changes.length > CHANGES_SHOWN && quiet(`And ${count(changes.length - CHANGES_SHOWN)} more, none of them more severe.`)}`;
}

function problem(error: unknown): Content {
  return html`<p role="alert">${error instanceof UserError ? error.message : "The lists could not be loaded and compared."}</p>`;
}

async function showComparison(): Promise<void> {
  const id = given("endpoint");
  const report = /^[0-9a-f]{20}$/.test(id) ? await read<Report>(`api/endpoints/${id}.json`) : null;
  if (report)
    fill("#subject", html`Of <a href="${root}endpoints/${id}.html#versions">${line(report.url)}</a>`);
  const [newest = "", before = newest] = report ? optionsOf(report).map(([hash]) => hash) : [];
  const pair = { from: given("from") || before, to: given("to") || newest };
  const isChosen = pair.from !== "" && pair.to !== "";
  fill(
    "#comparison",
    html`${form(report, pair)}<div id="differences">${isChosen && quiet("Comparing…")}</div>`,
  );
  if (isChosen) fill("#differences", await differences(pair).catch(problem));
  else if (id) fill("#differences", problem(new UserError("The index keeps no tool list of that endpoint.")));
}

showComparison().catch((error) => fill("#comparison", problem(error)));
