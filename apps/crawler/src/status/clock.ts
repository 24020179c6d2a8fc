import { formatDuration, MINUTE, messageOf, pause, plural } from "@mcp-trust/core";
import { type ClockState, checkClock } from "@mcp-trust/store";
import type { Crawler } from "../context.ts";

/** A thorough check reads every endpoint. */
const MINUTES_PER_THOROUGH_CHECK = 60;

export function describeJump({ believedAt, jumpedTo }: ClockState): string | null {
  if (jumpedTo === null) return null;
  const gap = formatDuration(Date.parse(jumpedTo) - Date.parse(believedAt));
  return `the clock has moved ${gap} since the index last ran; nothing is deleted for its age until that has held for a day`;
}

export function describeSetBack({ setBack }: ClockState): string | null {
  if (setBack === null) return null;
  const { byMs, madeDue } = setBack;
  return `the clock was ${formatDuration(byMs)} ahead; the stored times were corrected, which made ${plural(madeDue, "endpoint")} due`;
}

/** Corrects what a wrong clock has stored, and says so. */
export async function noteClock({ db, log, settings }: Crawler, depth?: "quick" | "thorough"): Promise<void> {
  const { state, hasChanged } = await checkClock(db, settings.intervalMs, depth);
  if (hasChanged) log.warn(describeJump(state) ?? describeSetBack(state));
}

export async function keepNotingClock(crawler: Crawler): Promise<void> {
  for (let minutes = 1; ; minutes++) {
    await pause(MINUTE, crawler.signal);
    if (crawler.signal.aborted) return;
    const depth = minutes % MINUTES_PER_THOROUGH_CHECK === 0 ? "thorough" : "quick";
    await noteClock(crawler, depth).catch((error: unknown) =>
      crawler.log.warn(`the clock could not be checked: ${messageOf(error)}`),
    );
  }
}
