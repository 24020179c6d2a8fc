// Paths that visitors ask of a seeded index. Each kind gives another one for each number.
import { TRANSPORTS } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { CAPABILITIES } from "@mcp-trust/judge";
import { SORTS } from "@mcp-trust/store/search-terms";
import { copyUrl, LARGEST_OPERATOR, SEEDED_DOMAIN } from "./site-seed.ts";

export type Visits = Record<string, (at: number) => string>;

const FILTERS = [
  "grade=A",
  "grade=C,D&state=live",
  "state=unreachable",
  "flag=any",
  `capability=${CAPABILITIES[0]}`,
  `transport=${TRANSPORTS[1]}&grade=B`,
  "protocol=2024-11-05&capability=none&flag=none",
];
const GRADES = ["A", "B", "F", "A,B", "C,D"];
/** Words that every copy has: in a tool's name, its description, its name and its address. */
const EVERYWHERE = ["records", "find", "copy", "seed", "mcp"];

const inTurn = <Item>(items: Item[], at: number): Item | undefined => items[at % items.length];

/** Answers whose first build still grows with the index. They have no target. */
export const GROWING: Record<string, string> = {
  "the domain of 5% of the endpoints": `?q=${LARGEST_OPERATOR}`,
  "its operator's page": `operators/${LARGEST_OPERATOR}/1.html`,
  "a word of every endpoint, with a filter that 1% pass": `?q=records&grade=D&transport=${TRANSPORTS[1]}&protocol=2024-11-05`,
  "api/index.json, changed since a time with no change": "api/index.json?changed_since=2999-01-01",
  "api/index.json, a word of 5%": "api/index.json?q=field1x",
  "the sub-registry's search for a rare name": "../v0.1/servers?search=s12345",
};

export function visitsAt(size: number): Record<"reports" | "index" | "searches" | "others", Visits> {
  const spread = (at: number, among: number): number => (at * 7919) % Math.floor(among);
  const url = (at: number): string => copyUrl(spread(at, size / 5));
  const team = (at: number): string => `team-${spread(at, size / 25)}.${SEEDED_DOMAIN}`;
  const gateway = (at: number): string => `gateway-${spread(at, size / 2500)}.${SEEDED_DOMAIN}`;
  return {
    reports: { "a report": (at) => `endpoints/${endpointIdOf(url(at))}.html` },
    index: {
      "the home page": () => "",
      "the index, any page of any order": (at) =>
        `?sort=${inTurn(SORTS, at)}&page=${1 + spread(at, size / 51)}`,
      "the index, filtered and sorted": (at) =>
        `?${inTurn(FILTERS, at)}&sort=${inTurn(SORTS, at)}&page=${1 + spread(at, Math.max(1, size / 25_000))}`,
      "the index of one gateway": (at) => `?host=${gateway(at)}&sort=${inTurn(SORTS, at)}`,
    },
    searches: {
      "a pasted URL": (at) => `?q=${encodeURIComponent(url(at))}`,
      "a domain": (at) => `?q=${team(at)}`,
      "a word of one endpoint": (at) => `?q=s${size / 2 + at}`,
      "a word of 1%": (at) => `?q=topic${at % 100}x`,
      "a task of three words, two of them in every endpoint": (at) => `?q=find+a+subject${at % 499}x+record`,
      "a word of 5%, with a filter": (at) =>
        `?q=field${at % 20}x&grade=${inTurn(GRADES, Math.floor(at / 20))}`,
      "a word of every endpoint, with a filter": (at) =>
        `?q=${inTurn(EVERYWHERE, at)}&grade=${inTurn(GRADES, Math.floor(at / 5))}&sort=${inTurn(SORTS, Math.floor(at / 25))}`,
    },
    others: {
      "a host": (at) => `hosts/${gateway(at)}.html`,
      "an operator": (at) => `operators/${team(at)}/1.html`,
      "a registry name": (at) => `names/localhost.seeded~s${1 + spread(at, size / 2)}.html`,
      "api/lookup": (at) => `api/lookup?url=${encodeURIComponent(url(at))}`,
      "the sub-registry's list": (at) =>
        `../v0.1/servers?cursor=${Buffer.from(`localhost.seeded/s${at}`).toString("base64url")}`,
      changes: () => "changes/",
      census: () => "census/",
    },
  };
}
