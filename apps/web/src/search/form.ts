import { FLAG_KINDS, FLAG_MEANINGS, GRADES, STATES } from "@mcp-trust/judge";
import type { Sort } from "@mcp-trust/store/search-terms";
import type { Spread } from "../feeds/shapes.ts";
import { CAPABILITY_OPTIONS } from "../html/capabilities.ts";
import { type Content, type Here, html } from "../html/markup.ts";
import { select } from "../html/parts.ts";
import { STATE_WORDS, TRANSPORT_WORDS } from "../html/vocabulary.ts";
import { activeFilters } from "./filters.ts";
import { parametersOf, type Search } from "./in-database.ts";

type Options = [value: string, label: string][];

const SORT_WORDS: Record<Sort, string> = {
  relevance: "Best match",
  best: "Best grade",
  worst: "Worst grade",
  url: "Host, A to Z",
  tools: "Most tools",
  checked: "Last checked",
};

export function searchBox({ q }: Search): Content {
  return html`<div class="searchbox"><input type="search" name="q" value="${q}" form="search" maxlength="4096"
autocomplete="off" aria-label="Search" placeholder="A task, name, tool or URL"><button form="search">Search</button></div>`;
}

function checkboxes(name: string, label: string, options: Options, chosen: string[] = []): Content {
  const boxes = options.map(
    ([value, text]) =>
      html`<label><input type="checkbox" name="${name}" value="${value}"${chosen.includes(value) && " checked"}>${text}</label>`,
  );
  return html`<fieldset><legend>${label}</legend>${boxes}</fieldset>`;
}

/** With autocomplete off, Back brings the controls as they were for that page's results. */
export function searchForm({ root }: Here, search: Search, versions: Spread): Content {
  const protocols = new Set([...versions.counts.map(({ value }) => value), search.protocol ?? ""]);
  const flags: Options = FLAG_KINDS.map((kind) => [kind, FLAG_MEANINGS[kind].title]);
  const options: Record<string, Options> = {
    grade: [...GRADES.map((grade): Options[number] => [grade, grade]), ["none", "No grade"]],
    state: STATES.map((state) => [state, STATE_WORDS[state].label]),
    flag: [["any", "Any flag"], ["none", "No flag"], ...flags],
    capability: [["any", "Any capability"], ["none", "None found"], ...CAPABILITY_OPTIONS],
    transport: Object.entries(TRANSPORT_WORDS),
    protocol: [...protocols].filter(Boolean).map((version) => [version, version]),
  };
  const several = (name: "grade" | "state", label: string): Content =>
    checkboxes(name, label, options[name] ?? [], search[name]);
  const one = (name: "flag" | "capability" | "transport" | "protocol", label: string): Content =>
    select(name, label, [["", "All"], ...(options[name] ?? [])], search[name]);
  const labelOf = (name: string, value: string) => options[name]?.find(([own]) => own === value)?.[1];
  return html`<form id="search" class="filters" action="${root}" role="search" autocomplete="off">
${search.host && html`<input type="hidden" name="host" value="${search.host}">`}
${several("grade", "Grade")}${several("state", "State")}
${one("flag", "Flag")}${one("capability", "Capability")}${one("transport", "Transport")}${one("protocol", "Protocol")}
${select("sort", "Sort", Object.entries(SORT_WORDS), search.sort)}
<button class="minor">Apply</button></form>
${activeFilters(root, parametersOf(search), labelOf)}`;
}
