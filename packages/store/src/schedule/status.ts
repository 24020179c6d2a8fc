import { PROBES_PER_OPERATOR } from "@mcp-trust/core/operator";
import type { Grade, State } from "@mcp-trust/judge";
import { sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { cohorts } from "../site/census.ts";
import {
  BACK_OFF_FACTOR,
  BACK_OFF_SHIFT,
  DUE_BEFORE,
  INTERVAL,
  IS_DUE,
  isDatedAhead,
  NOW,
  type Pace,
} from "./schedule.ts";

export interface Tally {
  endpoints: number;
  byState: Partial<Record<State, number>>;
  byGrade: Partial<Record<Grade, number>>;
}

export async function tally(db: Queries): Promise<Tally> {
  const total: Tally = { endpoints: 0, byState: {}, byGrade: {} };
  for (const { state, grade, count } of await cohorts(db, new Date())) {
    total.endpoints += count;
    total.byState[state] = (total.byState[state] ?? 0) + count;
    if (grade) total.byGrade[grade] = (total.byGrade[grade] ?? 0) + count;
  }
  return total;
}

export interface Backlog {
  /** Endpoints that are probed at all, with these settings. */
  scheduled: number;
  due: number;
  /** Those among the due whose last attempt lies over one interval ahead. */
  datedAhead: number;
  /** How long the longest-waiting one has been due. */
  lateMs: number;
  /** Until the next one falls due; null when none will. */
  nextDueInMs: number | null;
  /** Attempts since the `asOf` of a crawl. */
  attempted: number;
  pausedHosts: number;
  pausedOperators: number;
}

export async function backlog(db: Queries, { asOf, intervalMs, sampleOnly }: Pace): Promise<Backlog> {
  const dueSince = `${DUE_BEFORE} - e.attempted_at - case when e.backed_off then ${BACK_OFF_SHIFT} else '0s' end`;
  const isAhead = isDatedAhead(INTERVAL);
  const late = `case when e.attempted_at = 'epoch' then ${NOW} - e.first_listed_at else ${dueSince} end`;
  const [row] = await db.prepared<Backlog>(
    `select count(*)::int as scheduled, count(*) filter (where ${IS_DUE} or ${isAhead})::int as due,
       count(*) filter (where ${isAhead})::int as "datedAhead",
       coalesce(1000 * extract(epoch from max(${late}) filter (where ${IS_DUE})), 0)::float8 as "lateMs",
       -1000 * extract(epoch from max(${dueSince}) filter (where not (${IS_DUE})))::float8 as "nextDueInMs",
       count(*) filter (where e.attempted_at > $1)::int as attempted,
       (select count(*)::int from hosts where paused_until > ${NOW}) as "pausedHosts",
       (select count(*)::int from operators where paused_until > ${NOW}) as "pausedOperators"
     from endpoints e where e.probeable and (e.sampled or not $3)`,
    [asOf, intervalMs, sampleOnly],
  );
  if (!row) throw new Error("an aggregate returned no row");
  return row;
}

export async function probesInFlight(db: Queries): Promise<number> {
  const [row] = await db.prepared<{ count: number }>(
    `select count(*)::int from slots where expires_at > ${NOW}`,
  );
  return row?.count ?? 0;
}

/** What one round of every scheduled endpoint takes, going by each one's last probe. */
export interface RoundCost {
  /** Null before the first probe. */
  meanProbeMs: number | null;
  /** The time that the concurrency allows, or that the slowest host or operator needs if that is more. */
  projectedMs: number | null;
}

export async function roundCost(db: Queries, pace: Pace): Promise<RoundCost> {
  const [row] = await db.prepared<RoundCost>(
    `with scheduled as not materialized (
       select host, probe_ms, case when backed_off then 1.0 / ${BACK_OFF_FACTOR} else 1 end::float8 as share
       from endpoints where probeable and (sampled or not $1)
     ),
     typical as (select avg(probe_ms)::float8 as ms from scheduled),
     per_host as (
       select host, sum(share * coalesce(probe_ms, ms)) as busy, sum(share * greatest(probe_ms, $2::float8)) as spaced
       from scheduled, typical where ms is not null group by host
     ),
     per_operator as (
       select sum(busy) as busy, max(spaced) as spaced from per_host join hosts on name = host
       group by coalesce(operator, host)
     )
     select (select ms from typical) as "meanProbeMs",
       greatest(sum(busy) / $3, max(spaced), max(busy) / ${PROBES_PER_OPERATOR}) as "projectedMs"
     from per_operator`,
    [pace.sampleOnly, pace.hostSpacingMs, pace.concurrency],
  );
  return row ?? { meanProbeMs: null, projectedMs: null };
}

export async function probesInLastHour({ orm }: Queries): Promise<Tally["byState"]> {
  const { rows } = await orm.execute<{ state: State; count: number }>(sql`
    select state, count(*)::int from endpoints where checked_at > now() - interval '1 hour' group by 1`);
  return Object.fromEntries(rows.map(({ state, count }) => [state, count]));
}
