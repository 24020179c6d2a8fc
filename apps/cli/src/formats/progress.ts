import { formatDuration, pause, SECOND } from "@mcp-trust/core";
import type { Logger } from "pino";
import { CLEAR_LINE } from "../wiring/log.ts";

export interface Progress {
  done: number;
  left: number;
  /** While the import runs, more may come. */
  isGrowing: boolean;
}

const BAR_WIDTH = 24;
const ENDPOINTS_COUNTED_PER_MS = 20;
/** The pace is taken over this many readings: the end of a crawl is its largest host, and slower. */
const READINGS = 30;

function progressLine({ done, left, isGrowing }: Progress, leftMs: number | null): string {
  const filled = Math.floor((BAR_WIDTH * done) / Math.max(1, done + left));
  const bar = "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled);
  const time = leftMs === null ? "" : `, ${formatDuration(Math.max(SECOND, leftMs))} left`;
  return `${bar} ${done}/${done + left}${isGrowing ? "+ (importing)" : ""}${time}`;
}

/** A bar on a terminal and a log line elsewhere, until the signal aborts. */
export async function showProgress(
  read: () => Promise<Progress>,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const { isTTY } = process.stderr;
  const periodMs = isTTY ? SECOND / 2 : 10 * SECOND;
  const readings: { at: number; done: number }[] = [];
  for (let total = 0; ; ) {
    // Counting a large index takes a while, and must not take the database from the probes.
    await pause(Math.max(periodMs, total / ENDPOINTS_COUNTED_PER_MS), signal);
    if (signal.aborted) break;
    const startedAt = performance.now();
    const progress = await read().catch(() => null);
    if (!progress || signal.aborted) continue;
    total = progress.done + progress.left;
    if (readings.push({ at: startedAt, done: progress.done }) > READINGS) readings.shift();
    const [first] = readings;
    const leftMs =
      first && progress.done > first.done
        ? (progress.left * (startedAt - first.at)) / (progress.done - first.done)
        : null;
    if (isTTY)
      process.stderr.write(
        CLEAR_LINE + progressLine(progress, leftMs).slice(0, (process.stderr.columns || 80) - 1),
      );
    else log.info({ ...progress, leftMs: leftMs && Math.round(leftMs) }, "progress");
  }
  if (isTTY) process.stderr.write(CLEAR_LINE);
}
