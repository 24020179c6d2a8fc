import { type Found, failIf, notApplicable, type Outcome, pass, unknown } from "@mcp-trust/core";
import { type Finding, findingsOf, type Ignored } from "../finding.ts";
import { type FindingRule, quoted, someNames } from "../rule.ts";

const REGISTRY = "The MCP registry's listing";
const OSV = "OSV (osv.dev), which credits each advisory's own source";

export interface ListedPackage {
  /** As in `npm left-pad@1.3.0`. */
  label: string;
  /** The ids of each advisory, with its aliases. `not_covered` is for what OSV cannot be asked about. */
  advisories: string[][] | "not_checked" | "not_covered";
  /** No exact version is named, so the advisories are those of every version. */
  isUnpinned?: boolean;
  /** Set when only these versions are reported as malware, and no exact one is named. */
  maliciousVersions?: string[];
}

/** What one registry name claims about an endpoint. */
export interface ListingFacts {
  name: string;
  status: string;
  namespaceMatches: boolean;
  packages: ListedPackage[];
  /** It is an entry of a client's config, which would run its package. */
  isConfigured?: boolean;
}

/** The ids of OpenSSF Malicious Packages. */
export const isMalware = (id: string): boolean => id.startsWith("MAL-");

/** The same advisory goes by several ids, and aliases are transitive. */
function distinct(advisories: string[][]): string[] {
  const leaders = new Map<string, string>();
  const leaderOf = (id: string): string => {
    let leader = id;
    for (let next = leaders.get(id); next !== undefined; next = leaders.get(next)) leader = next;
    return leader;
  };
  for (const [id = "", ...aliases] of advisories) {
    for (const alias of aliases) {
      if (leaderOf(alias) !== leaderOf(id)) leaders.set(leaderOf(alias), leaderOf(id));
    }
  }
  const ids = advisories.map(([id = ""]) => id);
  const malware = ids.filter(isMalware);
  const named = new Map([...ids, ...malware].map((id) => [leaderOf(id), id]));
  return [...named.values()].sort((a, b) => Number(isMalware(b)) - Number(isMalware(a)));
}

function ofListings(find: (listings: ListingFacts[]) => Found | Found[]) {
  return (listings: ListingFacts[]): Outcome =>
    listings.length > 0 ? failIf(find(listings)) : notApplicable("It is not listed.");
}

function eachPackage(find: (listed: ListedPackage) => string | false) {
  return (listings: ListingFacts[]): Outcome => {
    const current = listings.filter(({ status }) => status !== "deleted");
    const all = current.flatMap(({ packages }) => packages);
    if (all.length === 0) return notApplicable("No listing declares a package.");
    const faults = current.flatMap(({ name, packages, namespaceMatches, isConfigured }) =>
      packages.map((listed) => {
        const found = find(listed);
        const whose = `${namespaceMatches ? "The" : "The third-party"} listing ${quoted(name)}`;
        const says = isConfigured ? `The entry ${quoted(name)} runs` : `${whose} declares`;
        return found && `${says} ${quoted(listed.label)}, ${found}`;
      }),
    );
    const wasAsked = all.every(({ advisories }) => Array.isArray(advisories));
    return failIf(faults, wasAsked ? pass() : unknown("OSV did not answer for every package."));
  };
}

/** They are judged only when a registry was asked, so an empty list means "not listed". */
export const listingRules: FindingRule<ListingFacts[]>[] = [
  {
    id: "registry_status",
    level: "warn",
    title: "A listing is deprecated or deleted",
    why: "Its publisher or the registry has withdrawn it, though the URL may still answer.",
    fix: "Move to the server that replaces it. If the listing is yours and in use, set it active again.",
    source: REGISTRY,
    owasp: ["MCP09"],
    judge: ofListings((listings) =>
      listings.map(({ name, status }) => status !== "active" && `The listing ${quoted(name)} is ${status}`),
    ),
  },
  {
    id: "listed_package_advisories",
    level: "warn",
    title: "A listed package has advisories",
    why: "A listing offers this version for installing, or a config runs it. It need not be what a remote server runs.",
    fix: "Read the advisories at osv.dev, and name a version that they do not affect.",
    source: OSV,
    owasp: ["MCP04"],
    judge: eachPackage(({ advisories, isUnpinned, maliciousVersions }) => {
      const ids = Array.isArray(advisories) ? distinct(advisories) : [];
      if (maliciousVersions)
        return `with no exact version. Some versions are reported as malware: ${someNames(maliciousVersions)} (see ${someNames(ids)}). Name another, exact one`;
      const what = ids.some(isMalware) ? "which is reported as malware" : "which is affected by";
      const scope = isUnpinned ? ", in some version: no exact one is named" : "";
      return ids.length > 0 && `${what} ${someNames(ids)}${scope}`;
    }),
  },
  {
    id: "advisories_not_checked",
    level: "info",
    title: "A listed package was not checked",
    why: "OSV was not asked, did not answer, or does not cover this kind of package. That is not the same as clean.",
    fix: "List an exact version. Images and bundles need a scanner of their own.",
    source: OSV,
    owasp: ["MCP04"],
    judge(listings) {
      const outcome = eachPackage(({ advisories }) => {
        if (advisories === "not_covered") return "which is not covered by OSV";
        return advisories === "not_checked" && "which was not checked against OSV";
      })(listings);
      const packages = listings.flatMap((listing) => listing.packages);
      const isOurGap = packages.every(({ advisories }) => advisories !== "not_covered");
      return isOurGap ? { ...outcome, fix: "None for the server: we got no answer from OSV." } : outcome;
    },
  },
  {
    id: "third_party_registry_listing",
    level: "info",
    title: "A listing's namespace is not the endpoint's domain",
    why: "Anyone can list another party's URL, so what such a listing says is not known to be the operator's word.",
    fix: "If the server is yours, publish it under your domain's namespace.",
    source: REGISTRY,
    owasp: ["MCP09"],
    judge: ofListings((listings) => {
      const others = listings.filter((one) => !one.namespaceMatches && one.status !== "deleted");
      if (others.length === 0) return null;
      return `Listed as ${someNames(others.map(({ name }) => name))}, which proves no control of this host.`;
    }),
  },
  {
    id: "not_in_official_registry",
    level: "info",
    title: "The registry does not list this URL",
    why: "That is usual for a private server. It is said only when a whole registry or an index was asked.",
    fix: "If the server is public, publish its server.json to the registry.",
    source: REGISTRY,
    owasp: ["MCP09"],
    judge: (listings) =>
      failIf(listings.length === 0 && "The registry or index that was asked does not list this URL."),
  },
];

/** For the package that a config's entry runs. The rules about the registry itself find nothing in it. */
export function packageFindings(name: string, runs: ListedPackage, ignored?: Ignored): Finding[] {
  const entry = { name, status: "active", namespaceMatches: true, packages: [runs], isConfigured: true };
  return findingsOf(listingRules, [entry], ignored);
}
