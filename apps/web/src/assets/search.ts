// On an export's index. It answers the query from search.json, as the server does from the database.
import { plural } from "@mcp-trust/core";
import { FILTER_NAMES } from "@mcp-trust/store/search-terms";
import { html } from "../html/markup.ts";
import { PAGE_ROWS, pager } from "../html/parts.ts";
import { type SearchRow, searchRows } from "../search/in-memory.ts";
import { NO_MATCH, tableRow } from "../search/table-row.ts";

const root = document.documentElement.dataset.root ?? "";
const given = [...new URLSearchParams(location.search)].map(([name, value]) => [name, value.trim()]);
const query: Record<string, string> = Object.fromEntries(given.filter(([, value]) => value !== ""));

function fillForm(form: HTMLFormElement): void {
  if (query.host) form.insertAdjacentHTML("beforeend", html`<input type="hidden" name="host">`);
  for (const [name, value] of Object.entries(query)) {
    const field = form.elements.namedItem(name);
    if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) field.value = value;
  }
}

/** Resolves to the line that says how many were found. */
async function showResults(table: HTMLTableElement): Promise<string> {
  const { rows } = (await (await fetch(`${root}search.json`)).json()) as { rows: SearchRow[] };
  const found = searchRows(rows, query);
  if (found.length === 0) return NO_MATCH;
  const pages = Math.ceil(found.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(pages, Number.parseInt(query.page ?? "", 10) || 1));
  const here = { root, now: new Date(), isExport: false };
  const shown = found.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS).map((row) => tableRow(here, row));
  const link = (number: number): string => `?${new URLSearchParams({ ...query, page: String(number) })}`;
  // The `html` tag has escaped every text in these.
  for (const body of table.tBodies) body.innerHTML = html`${shown}`;
  table.insertAdjacentHTML("afterend", html`${pager(page, found.length, link)}`);
  table.hidden = false;
  return plural(found.length, "endpoint");
}

const form = document.querySelector<HTMLFormElement>("#search");
const table = document.querySelector<HTMLTableElement>(".endpoints");
const tally = document.querySelector("#tally");

if (form && table && tally && ["q", "sort", "page", ...FILTER_NAMES].some((name) => name in query)) {
  fillForm(form);
  for (const part of document.querySelectorAll("#overview, .pager")) part.remove();
  table.hidden = true;
  tally.textContent = "Searching…";
  showResults(table)
    .catch(() => "The search data could not be loaded.")
    .then((text) => (tally.textContent = text));
}
