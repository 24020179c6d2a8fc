import { FLAG_KINDS, FLAG_MEANINGS, GRADES, STATES } from "@mcp-trust/judge";
import type { Sort } from "@mcp-trust/store/search-terms";
import type { Spread } from "../feeds/shapes.ts";
import { CAPABILITY_OPTIONS } from "../html/capabilities.ts";
import { type Content, type Here, html } from "../html/markup.ts";
import { select } from "../html/parts.ts";
import { STATE_WORDS, TRANSPORT_WORDS } from "../html/vocabulary.ts";
import type { Search } from "./in-database.ts";

type Options = [value: string, label: string][];

const SORT_WORDS: Record<Sort, string> = {
  best: "Best first",
  worst: "Worst first",
  url: "Host, A to Z",
  tools: "Most tools",
  checked: "Last checked",
};

export function searchBox({ q }: Search): Content {
  return html`<div class="searchbox"><input type="search" name="q" value="${q}" form="search" maxlength="4096"
aria-label="Search" placeholder="Name, title, host, URL or tool"><button form="search">Search</button></div>`;
}

export function searchForm({ root }: Here, search: Search, versions: Spread): Content {
  const protocols = new Set([...versions.counts.map(({ value }) => value), search.protocol ?? ""]);
  const filter = (name: Exclude<keyof Search, "page">, label: string, options: Options): Content =>
    select(name, label, [["", "All"], ...options], search[name]);
  const grades: Options = GRADES.map((grade) => [grade, grade]);
  const states: Options = STATES.map((state) => [state, STATE_WORDS[state].label]);
  const flags: Options = FLAG_KINDS.map((kind) => [kind, FLAG_MEANINGS[kind].title]);
  const seen: Options = [...protocols].filter(Boolean).map((version) => [version, version]);
  return html`<form id="search" class="filters" action="${root}" role="search">
${search.host && html`<input type="hidden" name="host" value="${search.host}">`}
${filter("grade", "Grade", [...grades, ["none", "No grade"]])}
${filter("state", "State", states)}
${filter("flag", "Flag", [["any", "Any flag"], ["none", "No flag"], ...flags])}
${filter("capability", "Capability", [["any", "Any capability"], ["none", "None found"], ...CAPABILITY_OPTIONS])}
${filter("transport", "Transport", Object.entries(TRANSPORT_WORDS))}
${filter("protocol", "Protocol", seen)}
${select("sort", "Sort", Object.entries(SORT_WORDS), search.sort)}
<button class="minor">Apply</button></form>`;
}
