import { formatDuration, HOUR, MINUTE, messageOf, pause } from "@mcp-trust/core";
import { LATELY_DAYS, measureWaits, type Waits } from "@mcp-trust/store";
import type { Crawler } from "../context.ts";

/** Measures every hour, or every interval if that is shorter, until `signal` aborts. */
export async function keepMeasuringWaits({ db, log, settings }: Crawler, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await measureWaits(db, settings).catch((error: unknown) =>
      log.warn(`the waits could not be measured: ${messageOf(error)}`),
    );
    await pause(Math.min(HOUR, Math.max(MINUTE, settings.intervalMs)), signal);
  }
}

export function describeWaits(waits: Waits | null): string {
  if (!waits?.longestMs) return "not measured until endpoints have been probed twice";
  const { changedMs, unchangedMs, longestMs } = waits;
  const lately = `changed in the last ${LATELY_DAYS} days`;
  const usual = [
    changedMs && `about every ${formatDuration(changedMs)} if an endpoint ${lately}`,
    unchangedMs && `about every ${formatDuration(unchangedMs)}${changedMs ? " if not" : ""}`,
  ];
  return `${usual.filter(Boolean).join(", ")}; the longest wait is ${formatDuration(longestMs)}`;
}
