// All that a quiet round writes is one statement.
import { wasSilent } from "@mcp-trust/core";
import { countsAs, type Waiver } from "@mcp-trust/judge";
import type { Conclusion } from "@mcp-trust/judge/record";
import { sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { type Claim, endingClaim } from "../schedule/claims.ts";
import { BACK_OFF_AFTER } from "../schedule/schedule.ts";
import { extendingVersion, listsRead } from "../versions/record.ts";
import { given, recordSaver } from "./save-record.ts";
import { ALL_WAIVERS } from "./waivers.ts";

const DAYS_KEPT = 400;

export interface RoundResult extends Conclusion {
  /** How long the host wants to be left alone. */
  pauseMs: number | null;
  /** `performance.now()` when the first packet left, which is a little after the claim. */
  startedAt: number;
}

interface Saved {
  names: string[];
  waivers: Waiver[];
  changed_back_off: boolean;
  is_new_day: boolean;
  /** The first list that the round read was the endpoint's newest version, which now lasts up to this round. */
  extended_version: boolean;
  /** Its operator has hosts that asked us to wait. */
  was_limited: boolean;
}

const AT = given("checkedAt");

const COUNTED = sql`counted as (
  insert into daily_totals as d (endpoint_id, day, successes, failures, unknown, latency_ms_sum, score)
  select id, (${AT}::timestamptz at time zone 'utc')::date, ${given("success")}, ${given("failure")},
    ${given("unknown")}, ${given("latencyMs")}, ${given("score")} from summarised
  on conflict (endpoint_id, day) do update set successes = d.successes + excluded.successes,
    failures = d.failures + excluded.failures, unknown = d.unknown + excluded.unknown,
    latency_ms_sum = least(d.latency_ms_sum::bigint + excluded.latency_ms_sum, 2e9), score = excluded.score
  returning successes + failures + unknown as rounds)`;

// `probeMs` was taken before the wait for the lock, so it counts back from the transaction's start.
const PACED = sql`paced as (
  update hosts set
    started_at = greatest(started_at, transaction_timestamp() - ${given("probeMs")}::float8 * interval '1ms'),
    paused_until = greatest(paused_until, statement_timestamp() + ${given("pauseMs")}::float8 * interval '1ms'),
    card_checked_at = case when ${given("isCardStillDue")} then 'epoch' else card_checked_at end
  where name = (select host from summarised) returning operator)`;

const EXTENDED = sql`extended as (${extendingVersion(sql`(select id from summarised)`, given("list"), AT)})`;

const FAILURES_IN_A_ROW = sql`case when ${given("success")}::int = 1 then 0
  else failures_in_a_row + ${given("failure")} end`;

const save = recordSaver<Saved>({
  guard: endingClaim(given("token")),
  columns: {
    probeMs: sql`${given("probeMs")}::float8`,
    failuresInARow: FAILURES_IN_A_ROW,
    backedOff: sql`${FAILURES_IN_A_ROW} >= ${sql.raw(`${BACK_OFF_AFTER}`)}`,
  },
  writes: [COUNTED, PACED, EXTENDED],
  returning: sql`names, ${sql.raw(ALL_WAIVERS)} as waivers,
    backed_off <> (select backed_off from endpoints where id = summarised.id) as changed_back_off,
    (select rounds = 1 from counted) as is_new_day, exists (select from extended) as extended_version,
    (select limiting_hosts <> '{}' from operators where name = (select operator from paced)) as was_limited`,
});

/** Days are counted, not dated, so that a clock that jumps ahead erases none. */
async function dropOldDays(tx: Queries, endpointId: string, at: string): Promise<void> {
  const otherDays =
    "daily_totals where endpoint_id = $1 and day <> ($2::timestamptz at time zone 'utc')::date";
  await tx.prepared(
    `delete from ${otherDays} and day <= (select day from ${otherDays} order by day desc offset ${DAYS_KEPT - 1} limit 1)`,
    [endpointId, at],
  );
}

/**
 * Ends the claim, and saves the record with the day's totals, the host's pace and the endpoint's
 * back-off. Null when the claim no longer stood.
 */
export async function saveRound(
  tx: Queries,
  { token, endpointId, card }: Claim,
  { record, pauseMs, startedAt }: RoundResult,
): Promise<Saved | null> {
  const { state, rounds } = record.verdict;
  const { at, obstacle } = record.latest.rest;
  const outcome = countsAs(state);
  const [saved] = await save(tx, endpointId, record, {
    token,
    success: Number(outcome === "success"),
    failure: Number(outcome === "failure"),
    unknown: Number(outcome === null),
    latencyMs: rounds.at(-1)?.latencyMs ?? 0,
    probeMs: performance.now() - startedAt,
    pauseMs,
    // A silent endpoint's probe does not ask for the agent card, so the host's next probe does.
    isCardStillDue: card !== null && wasSilent(obstacle),
    list: listsRead(record)[0] ?? null,
  });
  if (saved?.is_new_day) await dropOldDays(tx, endpointId, at);
  return saved ?? null;
}
