import { DAY } from "@mcp-trust/core";
import type { Queries } from "../db/database.ts";
import { type ClockState, readState } from "../db/state.ts";

/** A longer gap between two readings may be a wrong clock. A weekly crawl stays within it. */
const LONGEST_USUAL_GAP_MS = 8 * DAY;
/** A clock that has jumped ahead is believed once it has held for this long. */
const BELIEVED_AFTER_MS = DAY;

export function afterReading(state: ClockState, now: string): ClockState {
  const since = (time: string): number => Date.parse(now) - Date.parse(time);
  const { believedAt, jumpedTo } = state;
  if (since(believedAt) <= LONGEST_USUAL_GAP_MS) return { ...state, believedAt: now, jumpedTo: null };
  if (jumpedTo === null || since(jumpedTo) < 0) return { ...state, jumpedTo: now };
  if (since(jumpedTo) < BELIEVED_AFTER_MS) return state;
  return afterReading({ ...state, believedAt: jumpedTo, jumpedTo: null }, now);
}

/** The time to go by in deleting anything for its age: `now`, unless the clock has lately jumped ahead. */
export async function believedTime(db: Queries, now: Date): Promise<Date> {
  const believedAt = new Date((await readState(db, "clock"))?.believedAt ?? now);
  return now.getTime() - believedAt.getTime() > LONGEST_USUAL_GAP_MS ? believedAt : now;
}
