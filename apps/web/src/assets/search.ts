// On an export's index. It answers the query from search.json, as the server does from the database.
import { plural } from "@mcp-trust/core";
import { FILTER_NAMES } from "@mcp-trust/store/search-terms";
import { html } from "../html/markup.ts";
import { PAGE_ROWS, pager } from "../html/parts.ts";
import { activeFilters, queryOf, searchLink, valuesOf } from "../search/filters.ts";
import { type SearchData, searchRows } from "../search/in-memory.ts";
import { readingNote, soughtBy } from "../search/sought.ts";
import { NO_MATCH, tableRow } from "../search/table-row.ts";

const root = document.documentElement.dataset.root ?? "";
const query = queryOf(new URLSearchParams(location.search));

/** Sets the defaults, as the server does, since Back resets the form to those. */
function fillForm(form: HTMLFormElement): void {
  if (query.host) form.insertAdjacentHTML("beforeend", html`<input type="hidden" name="host">`);
  const labels = new Map<string, string | undefined>();
  for (const field of form.elements) {
    if (field instanceof HTMLSelectElement) {
      for (const option of field.options) {
        option.defaultSelected = option.value === query[field.name];
        labels.set(`${field.name}=${option.value}`, option.text);
      }
    } else if (field instanceof HTMLInputElement && field.type === "checkbox") {
      field.defaultChecked = valuesOf(query, field.name).includes(field.value);
      labels.set(`${field.name}=${field.value}`, field.labels?.[0]?.textContent);
    } else if (field instanceof HTMLInputElement) field.defaultValue = query[field.name] ?? "";
  }
  const filters = activeFilters(root, query, (name, value) => labels.get(`${name}=${value}`));
  form.insertAdjacentHTML("afterend", html`${filters}`);
}

/** Resolves to the line that says how many were found. */
async function showResults(form: HTMLFormElement, table: HTMLTableElement): Promise<string> {
  const data = (await (await fetch(`${root}search.json`)).json()) as SearchData;
  const sought = soughtBy(query.q);
  const { found, reading } = searchRows(data, sought, query);
  form.insertAdjacentHTML("beforebegin", html`${readingNote(root, true, sought, reading)}`);
  if (found.length === 0) return NO_MATCH;
  const pages = Math.ceil(found.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(pages, Number.parseInt(query.page ?? "", 10) || 1));
  const here = { root, now: new Date(), isExport: false };
  const shown = found
    .slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)
    .map(({ row, why }) => tableRow(here, row, why?.()));
  const link = (number: number): string => searchLink(root, { ...query, page: String(number) });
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
  showResults(form, table)
    .catch(() => "The search data could not be loaded.")
    .then((text) => (tally.textContent = text));
}
