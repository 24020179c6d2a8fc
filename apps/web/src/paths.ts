import { keyOf } from "./keys.ts";

/** Where things are, relative to the site's root. */
export const paths = {
  endpoint: (id: string): string => `endpoints/${id}.html`,
  report: (id: string): string => `api/endpoints/${id}.json`,
  endpointFeed: (id: string): string => `feeds/${id}.atom`,
  endpointBadge: (id: string): string => `badges/endpoints/${id}.svg`,
  host: (host: string): string => `hosts/${keyOf(host)}.html`,
  name: (name: string): string => `names/${keyOf(name)}.html`,
  nameBadge: (name: string): string => `badges/names/${keyOf(name)}.svg`,
  agent: (host: string): string => `a2a/${keyOf(host)}/`,
  agentFeed: (host: string): string => `feeds/agents/${keyOf(host)}.atom`,
  agentHistory: (host: string): string => `agent-history/${keyOf(host)}/1.html`,
  operator: (operator: string): string => `operators/${keyOf(operator)}/1.html`,
  sameTools: (hash: string): string => `tools/${hash}/1.html`,
  event: (id: number, page = 1): string => (page === 1 ? `events/${id}.html` : `events/${id}/${page}.html`),
};

/** The way back to the root. Every link is relative, so the site works under any sub-path. */
export function rootFrom(path: string): string {
  return "../".repeat(path.split("/").length - 1) || "./";
}

export function withQuery(path: string, query: URLSearchParams): string {
  return query.size > 0 ? `${path}?${query}` : path;
}
