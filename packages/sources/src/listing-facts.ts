import type { JsonObject } from "@mcp-trust/core";
import { hashValue } from "@mcp-trust/drift";
import type { ListedPackage, ListingFacts } from "@mcp-trust/judge";
import { namespaceMatches } from "./namespace.ts";
import { type Advisory, type OsvAnswer, reportsMalware } from "./osv.ts";
import { type DeclaredPackage, declaredPackages, isUnpinned, type PackageQuery } from "./packages.ts";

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

/** What the rules need to know of OSV's answer for one package. */
export function listedPackage(
  label: string,
  answer: OsvAnswer | undefined,
  isUnpinned: boolean,
): ListedPackage {
  return {
    label,
    advisories: answer?.map(({ id, aliases }) => [id, ...(aliases ?? [])]) ?? "not_checked",
    ...(isUnpinned && { isUnpinned, maliciousVersions: maliciousVersions(answer ?? []) }),
  };
}

/** The versions that were malware, if that is all that OSV has against the package as malware. */
export function maliciousVersions(advisories: Advisory[]): string[] | undefined {
  const extents = advisories.filter(reportsMalware).map(({ affected }) => affected);
  if (extents.length === 0 || extents.some((one) => !one || one.hasNoEnd)) return undefined;
  return [...new Set(extents.flatMap((one) => one?.versions ?? []))];
}

function declared({ label, query }: DeclaredPackage, answers: OsvAnswers): ListedPackage {
  const answer = query && answers.get(packageKey(query));
  if (query && !isUnpinned(query)) return listedPackage(label, answer, false);
  // A flaw in some version says nothing of what a listing offers today, and we would publish it. Malware does.
  const malware = answer?.filter(reportsMalware) ?? [];
  return malware.length > 0 ? listedPackage(label, malware, true) : { label, advisories: "not_covered" };
}

/** What the rules need to know of one listing of an endpoint on `host`. */
export function listingFacts(
  { name, status, entry }: { name: string; status: string; entry: { server: JsonObject } },
  host: string,
  answers: OsvAnswers,
): ListingFacts {
  const packages = declaredPackages(entry.server).map((one) => declared(one, answers));
  return { name, status, namespaceMatches: namespaceMatches(name, host), packages };
}
