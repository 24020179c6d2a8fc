import { type Address, asArray, differenceOf, type Json, typedUrl } from "@mcp-trust/core";
import {
  CHANGE_WARNS_MS,
  COUNTED_ROUNDS,
  findingsOf,
  isMalware,
  LISTING_RULES,
  madeBy,
  noChange,
  type PinNews,
} from "@mcp-trust/judge";
import { listingFacts, type OsvAnswers } from "@mcp-trust/sources";
import { hasCurrentGrade, nextProbeAt, type Operation } from "@mcp-trust/store";
import type { Indexed } from "@mcp-trust/store/preflight";
import type { EndpointView, Listed } from "../answer/endpoint-view.ts";
import { safeNames } from "../answer/untrusted.ts";
import type { Known } from "../ledger/ledger.ts";
import type { UrlTarget } from "../question/target.ts";

/** `changed` is for a change that the latest round saw, as it is for a live probe. */
function pinOf({ record, toolEvents }: Indexed): PinNews {
  const { tools, rounds = [], toolChange } = record?.verdict ?? {};
  const [latest] = toolEvents;
  const read = rounds.filter(({ state }) => state === "live");
  if (!tools) return noChange("not_recorded");
  if (!latest)
    return noChange(read.length === 1 && rounds.length < COUNTED_ROUNDS ? "first_seen" : "unchanged");
  const recent = toolEvents.filter(({ at }) => latest.at.getTime() - at.getTime() < CHANGE_WARNS_MS);
  const under = (key: string): string[] => [
    ...new Set(recent.flatMap(({ facts }): Json[] => asArray(facts[key])).map(String)),
  ];
  return {
    status: toolChange && toolChange.at === read.at(-1)?.at ? "changed" : "changed_earlier",
    changedAt: latest.at.toISOString(),
    added: under("added"),
    changed: [...new Set([...under("changed"), ...under("metadataChanged")])],
    removed: under("removed").length,
  };
}

function viewOf(indexed: Indexed, pace: Operation): EndpointView {
  const { row, record, serverCard } = indexed;
  const isStale = madeBy(LISTING_RULES);
  return {
    source: "index",
    // The query is its lister's text, which a model is not shown.
    url: (typedUrl(row.url)?.shown ?? row.url).split("?")[0] ?? "",
    state: row.state,
    nextProbeAt: nextProbeAt(row, pace),
    observation: record?.latest.rest ?? null,
    verdict: record && {
      ...record.verdict,
      findings: record.verdict.findings.filter((one) => !isStale(one)),
    },
    pin: pinOf(indexed),
    card: { status: row.serverCard, report: serverCard?.report ?? null },
  };
}

/** Judged afresh, so that an endpoint that waits for its first round has them too. */
function listedOf({ row, listings }: Indexed, advisories: OsvAnswers, asked: Address[]): Listed {
  const facts = listings.map((listing) => listingFacts(listing, row.host, advisories));
  const own = facts.filter(({ namespaceMatches }) => namespaceMatches);
  const listed = row.leftAt === null;
  const malware = own
    .flatMap(({ packages }) => packages)
    .filter(({ advisories: found }) => Array.isArray(found) && found.flat().some(isMalware));
  return {
    url: row.url,
    packages: facts.flatMap(({ packages }) => packages),
    registry: {
      listed,
      names: listed ? safeNames(row.names) : [],
      differs_by: differenceOf(asked, row.url) || null,
      listed_by_operator: own.some(({ status }) => status !== "deleted"),
    },
    findings: facts.length > 0 ? findingsOf(LISTING_RULES, facts) : [],
    declaresMalware: malware.some(({ maliciousVersions }) => !maliciousVersions),
    maliciousVersions: malware.flatMap(({ maliciousVersions = [] }) => maliciousVersions),
  };
}

/**
 * An endpoint that has left the registry is probed like any other, and keeps what its listings said.
 * So is one that is listed only with a placeholder or a credential in its query, which the index never probes.
 */
export function knownOf(
  indexed: Indexed,
  advisories: OsvAnswers,
  { addresses }: UrlTarget,
  pace: Operation,
): Known {
  const { row, record, events } = indexed;
  const listed = listedOf(indexed, advisories, addresses);
  if (row.leftAt !== null || row.problem !== null) return { listed };
  const grading = hasCurrentGrade(row, new Date()) ? record?.verdict.grading : null;
  const history = {
    grade: grading?.grade ?? null,
    score: grading?.score ?? null,
    deductions: grading?.deductions.map(({ id, points, title }) => ({ id, points, title })) ?? [],
    recent_changes: events.map(({ at, kind, severity }) => ({ at: at.toISOString(), kind, severity })),
    endpoint_id: row.id,
  };
  return { listed, indexed: { view: viewOf(indexed, pace), history } };
}
