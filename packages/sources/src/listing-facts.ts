import type { JsonObject } from "@mcp-trust/core";
import { hashValue } from "@mcp-trust/drift";
import type { ListedPackage, ListingFacts } from "@mcp-trust/judge";
import { namespaceMatches } from "./namespace.ts";
import type { OsvAnswer } from "./osv.ts";
import { declaredPackages, type PackageQuery } from "./packages.ts";

/** By `packageKey`. A package that is missing was not checked. */
export type OsvAnswers = ReadonlyMap<string, OsvAnswer>;

function packageKey(query: PackageQuery): string {
  return hashValue(query).digest.slice(0, 32);
}

/** What OSV can be asked about these entries, each package once, by its key. */
export function queriesFor(servers: JsonObject[]): Map<string, PackageQuery> {
  const queries = servers.flatMap(declaredPackages).flatMap(({ query }) => (query ? [query] : []));
  return new Map(queries.map((query) => [packageKey(query), query]));
}

export function advisoryIds(answer: OsvAnswer | undefined): ListedPackage["advisories"] {
  return answer?.map(({ id, aliases }) => [id, ...(aliases ?? [])]) ?? "not_checked";
}

function advisoriesOf(query: PackageQuery | null, answers: OsvAnswers): ListedPackage["advisories"] {
  return query ? advisoryIds(answers.get(packageKey(query))) : "not_covered";
}

/** What the rules need to know of one listing of an endpoint on `host`. */
export function listingFacts(
  { name, status, entry }: { name: string; status: string; entry: { server: JsonObject } },
  host: string,
  answers: OsvAnswers,
): ListingFacts {
  const packages = declaredPackages(entry.server).map(({ label, query }) => ({
    label,
    advisories: advisoriesOf(query, answers),
  }));
  return { name, status, namespaceMatches: namespaceMatches(name, host), packages };
}
