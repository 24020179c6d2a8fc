// How often endpoints are really probed. It is measured now and then, so that no page has to.
import { DAY, HOUR, MINUTE } from "@mcp-trust/core";
import type { Database } from "../db/database.ts";
import { type Waits, writeState } from "../db/state.ts";
import { FRESH_MS } from "../rounds/grade-expiry.ts";
import { NOW, type Pace } from "./schedule.ts";

/** A grade stays fresh for this many rounds, so that it outlasts one that measures nothing. */
const FRESH_ROUNDS = 2;
const MOST_GRACE_DAYS = 60;
/** The order of work keeps waits under this many rounds. A longer one means that the index was not running. */
const MOST_ROUNDS = 4;

/** Pages show these values, and an export writes a page again when it changes. */
function rounded(ms: number | null): number | null {
  if (ms === null) return null;
  const unit = ms < HOUR ? MINUTE : ms < 3 * DAY ? HOUR : DAY;
  return Math.max(1, Math.round(ms / unit)) * unit;
}

function graceDays(roundMs: number, unchangedMs: number | null): number {
  const waitMs = Math.min(MOST_ROUNDS * roundMs, Math.max(roundMs, unchangedMs ?? 0));
  return Math.min(MOST_GRACE_DAYS, Math.max(0, Math.ceil((FRESH_ROUNDS * waitMs - FRESH_MS) / DAY)));
}

/** Reads every endpoint once. Those that keep failing are left out, since they wait longer on purpose. */
export async function measureWaits(db: Database, pace: Omit<Pace, "asOf">): Promise<void> {
  const [row] = await db.scans.prepared<
    Record<"mean" | "changed" | "unchanged" | "longest" | "busy", number | null>
  >(
    `select avg(waited_ms) as mean,
       avg(waited_ms) filter (where waited_as_changed) as changed,
       avg(waited_ms) filter (where not waited_as_changed) as unchanged,
       greatest(max(waited_ms), 1000 * extract(epoch from ${NOW} - min(nullif(attempted_at, 'epoch'))))::float8 as longest,
       (count(*) * avg(probe_ms))::float8 as busy
     from endpoints where probeable and not backed_off and (sampled or not $1)`,
    [pace.sampleOnly],
  );
  const { mean = null, changed = null, unchanged = null, longest = null, busy = null } = row ?? {};
  const roundMs = (busy ?? 0) / pace.concurrency;
  const waits: Waits = {
    meanMs: rounded(mean),
    changedMs: rounded(changed),
    unchangedMs: rounded(unchanged),
    longestMs: mean === null ? null : rounded(longest),
    roundMs: roundMs > pace.intervalMs ? rounded(roundMs) : null,
    graceDays: roundMs > pace.intervalMs ? graceDays(roundMs, unchanged) : 0,
  };
  await db.write((tx) => writeState(tx, "waits", waits));
}
