import { FILTER_NAMES, MULTIPLE_FILTERS } from "@mcp-trust/store/search-terms";
import { type Content, html, line } from "../html/markup.ts";

// The export's search script bundles this, so it imports nothing that needs Node.

export type Query = Record<string, string | undefined>;

export function valuesOf(query: Query, name: string): string[] {
  const value = query[name] ?? "";
  const values = MULTIPLE_FILTERS.includes(name) ? value.split(",") : [value];
  return [...new Set(values.map((one) => one.trim()).filter(Boolean))];
}

/** Leaves out what is empty, and puts commas between the values of a filter that takes several. */
export function queryOf(given: URLSearchParams): Record<string, string> {
  const entries = [...new Set(given.keys())].map((name) => {
    const all = given.getAll(name).filter((value) => value.trim() !== "");
    const value = MULTIPLE_FILTERS.includes(name) ? all.join() : all.at(-1);
    return [name, valuesOf({ [name]: value }, name).join()];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}

export function searchLink(root: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length > 0 ? `${root}?${new URLSearchParams(Object.fromEntries(given))}` : root;
}

/** Each filter in force, as a link to the same search without it. */
export function activeFilters(
  root: string,
  query: Query,
  labelOf: (name: string, value: string) => string | undefined,
): Content {
  const links = FILTER_NAMES.flatMap((name) =>
    valuesOf(query, name).map((value, _, all) => {
      const rest = { ...query, page: undefined, [name]: all.filter((other) => other !== value).join() };
      const label = `${name}: ${line(labelOf(name, value) ?? value, 100)}`;
      return html`<li><a href="${searchLink(root, rest)}" aria-label="Remove ${label}">${label} ×</a></li>`;
    }),
  );
  if (links.length === 0) return null;
  const unfiltered = searchLink(root, { q: query.q, sort: query.sort });
  return html`<ul class="active-filters" aria-label="Active filters">${links}
${links.length > 1 && html`<li><a href="${unfiltered}">Remove all</a></li>`}</ul>`;
}
