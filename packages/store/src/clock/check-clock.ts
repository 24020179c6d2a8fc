// What a clock that ran ahead has stored would otherwise hold up the index until that time came.
import { MINUTE, SECOND } from "@mcp-trust/core";
import { sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { askMirrorsToReload, type ClockState, clearState, readState, writeState } from "../db/state.ts";
import { ARCHIVE_MS } from "../optout/saved-list.ts";
import { refreshHosts } from "../schedule/operators.ts";
import { BACK_OFF_FACTOR, databaseNow, isDatedAhead } from "../schedule/schedule.ts";
import { afterReading } from "./believed-time.ts";

/** The clocks of two machines may differ by this much. */
const SKEW_MS = 5 * MINUTE;

const AHEAD = `now() + interval '${SKEW_MS}ms'`;
/** No pause and no count is meant to last longer than a day. */
const OVER_A_DAY_AHEAD = `${AHEAD} + interval '1 day'`;
const LONGEST_DEADLINE = `interval '${ARCHIVE_MS / SECOND}s'`;
const INTERVAL = "$1::float8 * interval '1ms'";

/** Times that say when something happened. One that lies ahead becomes the present. */
const PAST_TIMES = {
  agents: ["checked_at", "unreadable_since"],
  endpoints: ["first_listed_at", "left_at", "checked_at", "changed_at", "drifted_at"],
  listings: ["imported_at", "absent_since"],
  moves: ["at"],
  operators: ["queued_at"],
  opt_out_erasures: ["at"],
  opt_outs: ["added_at"],
  waivers: ["added_at"],
  opt_out_outbox: ["queued_at"],
  preflight_pins: ["seen_at"],
  server_cards: ["checked_at"],
  text_uses: ["used_at"],
  tool_versions: ["first_seen_at", "last_seen_at"],
};

const REPAIRS = [
  // This goes first, since it finds its endpoints by a time that is corrected below.
  `with moved as (
     delete from daily_totals where day > ((${AHEAD}) at time zone 'utc')::date
       and endpoint_id in (select id from endpoints where checked_at > ${AHEAD}) returning *)
   insert into daily_totals as d (endpoint_id, day, successes, failures, unknown, latency_ms_sum, score)
   select endpoint_id, (now() at time zone 'utc')::date, sum(successes), sum(failures), sum(unknown),
     least(sum(latency_ms_sum), 2e9), max(score) from moved group by 1
   on conflict (endpoint_id, day) do update set successes = d.successes + excluded.successes,
     failures = d.failures + excluded.failures, unknown = d.unknown + excluded.unknown,
     latency_ms_sum = least(d.latency_ms_sum::bigint + excluded.latency_ms_sum, 2e9)`,
  ...Object.entries(PAST_TIMES).flatMap(([table, columns]) =>
    columns.map((column) => `update ${table} set ${column} = now() where ${column} > ${AHEAD}`),
  ),
  // The log holds the time that an event had, so that stays beside the right one.
  `update events set at = now(), corrected_from = case when seal is not null then coalesce(corrected_from, at) end
   where at > ${AHEAD}`,

  // Pauses and deadlines keep their length, and run from the present.
  `update operators o set paused_until = now() + least(interval '1 day',
     paused_until - (select max(started_at) from hosts where operator = o.name))
   where paused_until > ${OVER_A_DAY_AHEAD}`,
  `update hosts set started_at = now(), paused_until = least(paused_until, paused_until - (started_at - now()))
   where started_at > ${AHEAD}`,
  `update hosts set paused_until = now() + interval '1 day' where paused_until > ${OVER_A_DAY_AHEAD}`,
  `update opt_out_requests set suspended_at = now(), due_at = due_at - (suspended_at - now())
   where suspended_at > ${AHEAD}`,
  `update opt_out_requests set received_at = now(), look_at = now(),
     due_at = case when suspended_at is null then due_at - (received_at - now()) else due_at end
   where received_at > ${AHEAD}`,
  `update opt_out_requests set due_at = now() + ${LONGEST_DEADLINE}
   where due_at > ${AHEAD} + ${LONGEST_DEADLINE}`,
  `update opt_out_requests set looked_at = now(), look_at = now() where looked_at > ${AHEAD}`,
  `update opt_out_requests set look_at = now() where look_at > ${AHEAD} + ${LONGEST_DEADLINE}`,
  `update opt_out_outbox set try_at = now() where try_at > ${OVER_A_DAY_AHEAD}`,

  // Leases end, and what was kept for a while is fetched again.
  `update slots set token = null, host = null, claimed_at = 'epoch', expires_at = 'epoch' where claimed_at > ${AHEAD}`,
  `update hosts set card_checked_at = 'epoch' where card_checked_at > ${AHEAD}`,
  `update package_advisories set checked_at = 'epoch' where checked_at > ${AHEAD}`,
  `delete from documents where fetched_at > ${AHEAD}`,
  `delete from outages where seen_at > ${AHEAD}`,
  `delete from preflight_counts where ends_at > ${OVER_A_DAY_AHEAD}`,
  `delete from walked_pages where exists (select from walked_pages where at > ${AHEAD})`,
];

/** The registry is asked for changes since the last import, so one that is dated ahead would hide them all. */
async function repairImport(tx: Queries, now: string): Promise<void> {
  const isAhead = (time?: string | null): boolean => Date.parse(time ?? "") > Date.parse(now) + SKEW_MS;
  const state = await readState(tx, "import");
  if (state && [state.startedAt, state.wholeStartedAt, state.finishedAt].some(isAhead))
    await writeState(tx, "import", { ...state, startedAt: null, wholeStartedAt: null, finishedAt: null });
  if (isAhead(await readState(tx, "importLease"))) await clearState(tx, "importLease");
  if (isAhead(await readState(tx, "relistedAt"))) await writeState(tx, "relistedAt", now);
}

/** Corrects every stored time that lies ahead. Gives the number of endpoints that it made due. */
async function repair(tx: Queries, intervalMs: number, now: string): Promise<number> {
  for (const statement of REPAIRS) await tx.orm.execute(sql.raw(statement));
  await repairImport(tx, now);
  // A mirror may be asking for changes since a time that has not come.
  await askMirrorsToReload(tx);
  const madeDue = await tx.prepared<{ host: string }>(
    `update endpoints e set attempted_at = now() - ${INTERVAL} * case when backed_off then ${BACK_OFF_FACTOR} else 1 end
     where ${isDatedAhead(INTERVAL)} returning host`,
    [intervalMs],
  );
  const waiting = await tx.prepared<{ host: string }>(
    `select name as host from hosts where new_since > ${AHEAD}`,
    [],
  );
  await refreshHosts(tx, [...new Set([...madeDue, ...waiting].map(({ host }) => host))]);
  return madeDue.length;
}

/** How far ahead the latest attempt lies, of those that only a wrong clock can have dated. It reads every endpoint. */
async function attemptsAheadMs(db: Queries, intervalMs: number): Promise<number> {
  const [row] = await db.prepared<{ ms: number | null }>(
    `select 1000 * extract(epoch from max(attempted_at) - now())::float8 as ms
     from endpoints e where ${isDatedAhead(INTERVAL)}`,
    [intervalMs],
  );
  return row?.ms ?? 0;
}

/**
 * Notes the time, and corrects what lies ahead of it. `hasChanged` tells of a jump that is newly seen.
 * A `quick` check goes by the last reading alone, and so misses a clock that went ahead and back since then.
 */
export async function checkClock(
  db: Database,
  intervalMs: number,
  depth: "quick" | "thorough" = "thorough",
): Promise<{ state: ClockState; hasChanged: boolean }> {
  const seemsAhead = depth === "thorough" && (await attemptsAheadMs(db, intervalMs)) > 0;
  return db.write(async (tx) => {
    const now = await databaseNow(tx);
    const known = (await readState(tx, "clock")) ?? { believedAt: now, jumpedTo: null, setBack: null };
    // Another scheduler may have corrected them meanwhile.
    const aheadMs = seemsAhead ? await attemptsAheadMs(tx, intervalMs) : 0;
    const lastReading = known.jumpedTo ?? known.believedAt;
    const byMs = Math.max(aheadMs, Date.parse(lastReading) - Date.parse(now));
    const state = afterReading(known, now);
    const wasAhead = byMs > SKEW_MS;
    if (wasAhead) state.setBack = { at: now, byMs, madeDue: await repair(tx, intervalMs, now) };
    await writeState(tx, "clock", state);
    return { state, hasChanged: wasAhead || (state.jumpedTo !== null && state.jumpedTo !== known.jumpedTo) };
  });
}
