import { CARD_RULES } from "@mcp-trust/card";
import { FLAG_KINDS, GRADES, SERVER_CARD_STATUSES, STATES } from "@mcp-trust/judge";
import {
  agentCount,
  type Cohort,
  cardRuleCounts,
  cohorts,
  largestHosts,
  optOutCount,
} from "@mcp-trust/store/site";
import type { Census, Spread } from "../feeds/shapes.ts";
import { line } from "../html/markup.ts";
import type { Site } from "../site.ts";

const MOST_VALUES = 12;

export function cohortsOf({ db, now, remember }: Site): Promise<Cohort[]> {
  return remember("cohorts", () => cohorts(db.scans, now));
}

export function sizeOf(some: Cohort[]): number {
  return some.reduce((sum, { count }) => sum + count, 0);
}

/** Counts `values` in their order, or else the commonest that occur. */
function spreadOf(
  of: string,
  among: Cohort[],
  pick: (cohort: Cohort) => string | string[],
  values?: readonly string[],
): Spread {
  const totals = new Map(values?.map((value) => [value, 0]));
  for (const cohort of among) {
    for (const value of [pick(cohort)].flat()) totals.set(value, (totals.get(value) ?? 0) + cohort.count);
  }
  const counts = [...totals].map(([value, count]) => ({ value, count }));
  if (!values) counts.sort((a, b) => b.count - a.count || (a.value < b.value ? 1 : -1)).splice(MOST_VALUES);
  return { of, denominator: sizeOf(among), counts };
}

export function spreadsOf(all: Cohort[]) {
  const graded = all.filter(({ grade }) => grade !== null);
  const read = all.filter(({ hasTools, flags }) => hasTools || flags.length > 0);
  const greeted = all.filter(({ protocolVersion }) => protocolVersion !== null);
  return {
    endpoints: sizeOf(all),
    states: spreadOf("listed endpoints", all, ({ state }) => state, STATES),
    grades: spreadOf("graded endpoints", graded, ({ grade }) => grade ?? [], GRADES),
    flags: spreadOf(
      "endpoints whose tools or instructions we have read",
      read,
      ({ flags }) => flags,
      FLAG_KINDS,
    ),
    protocolVersions: spreadOf("endpoints that named a version in a handshake", greeted, (one) =>
      line(one.protocolVersion ?? "", 40),
    ),
    transports: spreadOf(
      "listed endpoints, as measured or else as listed",
      all,
      ({ transport }) => transport,
    ),
    serverCards: spreadOf(
      "endpoints at which an audit could tell",
      all.filter(({ serverCard }) => serverCard !== null),
      ({ serverCard }) => serverCard ?? [],
      SERVER_CARD_STATUSES,
    ),
  };
}

export type Spreads = ReturnType<typeof spreadsOf>;

/** A note never fails, and `card.found` is the adoption itself. */
async function serverCardRules({ db }: Site): Promise<Census["serverCardRules"]> {
  const counts = new Map((await cardRuleCounts(db.scans)).map((row) => [row.id, row]));
  const rules = CARD_RULES.filter(({ id, level }) => level !== "info" && id !== "card.found");
  return rules.map(({ id }) => counts.get(id) ?? { id, judged: 0, failed: 0 });
}

export function censusOf(site: Site): Promise<Census> {
  const { db } = site;
  return site.remember("census", async () => {
    const spreads = spreadsOf(await cohortsOf(site));
    const largest = await largestHosts(db.scans, MOST_VALUES);
    const counts = largest.map(({ host, count }) => ({ value: host, count }));
    return {
      hosts: largest[0]?.hosts ?? 0,
      agents: await agentCount(db),
      optedOutHosts: await optOutCount(db),
      ...spreads,
      largestHosts: { of: "listed endpoints", denominator: spreads.endpoints, counts },
      serverCardRules: await serverCardRules(site),
    };
  });
}
