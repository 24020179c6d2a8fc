import type { Route } from "../site.ts";

type QueryRoute = Route & { parameters?: string[] };

/** For a route whose query parameters are not the ones that its `api` describes, such as a page. */
export function reading(parameters: string[], route: Route): QueryRoute {
  return { ...route, parameters };
}

/** A route sees only the parameters that it reads, so that no other can force a new build. */
export function queryFor({ api = [], parameters }: QueryRoute, given: URLSearchParams): URLSearchParams {
  const read = parameters ?? api.flatMap(({ query = {} }) => Object.keys(query));
  return new URLSearchParams([...given].filter(([name]) => read.includes(name)));
}
