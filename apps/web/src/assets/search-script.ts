import { FLAG_MEANINGS } from "@mcp-trust/judge";
import { wordsOf } from "@mcp-trust/store/site";
import { STATE_WORDS } from "../html/vocabulary.ts";
import { MAX_WORDS } from "../queries/search.ts";

/** In an export, answers the index's query from search.json, as the server does from the database. */
export const SEARCH_SCRIPT = `"use strict";
const STATES = ${JSON.stringify(STATE_WORDS)};
const FLAGS = ${JSON.stringify(FLAG_MEANINGS)};
const wordsOf = ${wordsOf};
const query = new URLSearchParams([...new URLSearchParams(location.search)].filter(([, value]) => value.trim()));
const tally = document.getElementById("tally");

const FILTERS = {
  host: (row, value) => row.host === value,
  grade: (row, value) => (row.grade ?? "none") === value,
  state: (row, value) => row.state === value,
  flag: ({ flags }, value) => flags.includes(value) || value === (flags.length > 0 ? "any" : "none"),
  transport: (row, value) => row.transport === value,
  protocol: (row, value) => row.protocolVersion === value,
};

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const SORTS = new Map([
  ["best", (a, b) => (b.score ?? -1) - (a.score ?? -1) || compare(a.grade, b.grade)],
  ["worst", (a, b) => (a.score ?? 101) - (b.score ?? 101)],
  ["url", (a, b) => compare(a.host, b.host)],
  ["tools", (a, b) => (b.toolCount ?? -1) - (a.toolCount ?? -1)],
  ["checked", (a, b) => compare(b.checkedAt ?? "", a.checkedAt ?? "")],
]);

function atAddress(rows, text) {
  if (!URL.canParse(text)) return rows.filter((row) => row.url === text);
  const url = new URL(text);
  url.hash = "";
  url.hostname = url.hostname.replace(/[.]$/, "");
  const exact = rows.filter((row) => row.url === url.href.replace(/[?]$/, "") || row.url === text);
  return exact.length > 0 ? exact : rows.filter((row) => row.host === url.hostname);
}

function matching(rows, text) {
  if (text === "") return rows;
  if (text.includes("://")) return atAddress(rows, text);
  const words = [...new Set(wordsOf(text))].slice(0, ${MAX_WORDS});
  return rows.filter((row) => words.length > 0 && words.every((word) => (" " + row.words).includes(" " + word)));
}

// A string given to append() becomes text, never markup.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function tableRow(row) {
  const span = (className, text) => element("span", { className }, text);
  const cells = [
    [span("grade " + (row.isFresh ? row.grade : "none"), row.grade ?? "–"), " ", element("b", {}, row.score ?? "")],
    [
      element("a", { href: siteRoot + "endpoints/" + row.id + ".html" }, row.address),
      element("small", {}, row.listedAs),
      ...row.flags.map((kind) => span("tag bad", FLAGS[kind].title)),
    ],
    [span("state " + STATES[row.state].tone, STATES[row.state].label)],
    row.toolCount === null ? [] : [String(row.toolCount)],
    row.checkedAt ? [element("time", { dateTime: row.checkedAt, title: row.checkedAt })] : [],
  ];
  return element("tr", {}, ...cells.map((children) => element("td", {}, ...children)));
}

function pager(page, pages) {
  const link = (rel, number, text) => {
    const href = "?" + new URLSearchParams({ ...Object.fromEntries(query), page: number });
    return number >= 1 && number <= pages ? element("a", { rel, href }, text) : "";
  };
  const place = element("span", {}, "Page " + page + " of " + pages);
  const parts = [link("prev", page - 1, "← Previous"), place, link("next", page + 1, "Next →")];
  return element("nav", { className: "pager", ariaLabel: "Pages" }, ...parts);
}

async function search() {
  const form = document.getElementById("search");
  const table = document.querySelector(".endpoints");
  if (query.has("host")) form.append(element("input", { type: "hidden", name: "host" }));
  for (const field of form.elements) if (query.has(field.name)) field.value = query.get(field.name);
  for (const part of document.querySelectorAll("#overview, .pager")) part.remove();
  table.hidden = true;
  tally.textContent = "Searching…";

  const { rows, pageRows } = await (await fetch(siteRoot + "search.json")).json();
  const order = SORTS.get(query.get("sort")) ?? SORTS.get("best");
  const filters = Object.entries(FILTERS).filter(([name]) => query.has(name));
  const found = matching(rows, query.get("q")?.trim() ?? "")
    .filter((row) => filters.every(([name, passes]) => passes(row, query.get(name))))
    .sort((a, b) => order(a, b) || compare(a.url, b.url));
  const pages = Math.ceil(found.length / pageRows);
  const page = Math.max(1, Math.min(pages, Number.parseInt(query.get("page"), 10) || 1));
  table.tBodies[0].replaceChildren(...found.slice((page - 1) * pageRows, page * pageRows).map(tableRow));
  table.hidden = found.length === 0;
  if (pages > 1) table.after(pager(page, pages));
  const total = found.length.toLocaleString("en-US") + (found.length === 1 ? " endpoint" : " endpoints");
  tally.textContent = found.length === 0 ? "No endpoint matches." : total;
  showAges();
}

if (["q", "sort", "page", ...Object.keys(FILTERS)].some((name) => query.has(name))) {
  search().catch(() => (tally.textContent = "The search data could not be loaded."));
}
`;
