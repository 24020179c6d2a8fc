// A slim export has a page and a JSON file for each endpoint, and nothing for each host, name or event.
import type { StoredEvent } from "@mcp-trust/store";
import { paths } from "./paths.ts";
import type { Route, Site } from "./site.ts";

type Kind = Pick<Site, "isSlim">;

export function leftOutOfSlim(route: Route): Route {
  return {
    ...route,
    async *files(site, earlier) {
      if (!site.isSlim) yield* route.files?.(site, earlier) ?? [];
    },
    api: route.api?.map((api) => ({ ...api, inSlim: false })),
  };
}

/** Where a link leads, from the site's root. A slim export has the nearest thing that it holds. */
export const linkTo = {
  host: ({ isSlim }: Kind, host: string): string =>
    isSlim ? `?${new URLSearchParams({ host })}` : paths.host(host),
  name: ({ isSlim }: Kind, name: string): string =>
    isSlim ? `?${new URLSearchParams({ q: name })}` : paths.name(name),
  event({ isSlim }: Kind, { id, kind, host, owner }: StoredEvent): string {
    if (!isSlim) return paths.event(id);
    return `${kind === "a2a" ? paths.agent(host) : paths.endpoint(owner)}#changes`;
  },
};
