// Apart from paths.ts, which a browser cannot load.

export const COMPARE_PATH = "compare/";

export function toolListPath(hash: string): string {
  return `api/tools/${hash}.json`;
}

export function comparisonPath(query: { endpoint: string; from?: string; to?: string }): string {
  return `${COMPARE_PATH}?${new URLSearchParams(query)}`;
}
