import type { Route } from "../site.ts";

type QueryRoute = Route & { parameters?: string[]; tidy?(query: URLSearchParams): URLSearchParams };

/** For a route whose query parameters are not the ones that its `api` describes, such as a page. */
export function reading(parameters: string[], route: Route): QueryRoute {
  return { ...route, parameters };
}

/** For a route that reads many spellings of a query alike, so that they share one build. */
export function tidying(tidy: QueryRoute["tidy"], route: Route): QueryRoute {
  return { ...route, tidy };
}

/** A route sees only the parameters that it reads, so that no other can force a new build. */
export function queryFor(
  { api = [], parameters, tidy }: QueryRoute,
  given: URLSearchParams,
): URLSearchParams {
  const read = parameters ?? api.flatMap(({ query = {} }) => Object.keys(query));
  const query = new URLSearchParams([...given].filter(([name]) => read.includes(name)));
  return tidy?.(query) ?? query;
}
