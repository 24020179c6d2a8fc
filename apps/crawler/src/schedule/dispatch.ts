import { messageOf, SECOND } from "@mcp-trust/core";
import { outlook, WorkChooser } from "@mcp-trust/store";
import type { Crawler, Runner } from "../context.ts";
import type { Wakeup } from "./wakeup.ts";

/** What makes a crawl differ from the endless schedule. */
export interface OneRound {
  asOf: string;
  isImporting(): boolean;
  givesUp(): boolean;
}

/** Changes made by other processes ring no wakeup, so we look again after this long. */
const POLL_MS = SECOND;
/** A crawl does not wait out a longer `Retry-After`; that host's endpoints stay due. */
const LONGEST_AWAITED_PAUSE_MS = 30 * SECOND;
const CRAWL_PATIENCE_MS = 60 * SECOND;

/** Offers the runner the hosts that are due, and sleeps until that can change. */
export async function dispatch(
  crawler: Crawler,
  runner: Runner,
  wakeup: Wakeup,
  round?: OneRound,
): Promise<void> {
  const { db, log, settings, signal } = crawler;
  const pace = { ...settings, asOf: round?.asOf ?? null };
  const chooser = new WorkChooser(db, pace);
  let drainedAt: number | null = null;
  let failingSince: number | null = null;

  /** How long to sleep; null when the round is over. */
  async function step(): Promise<number | null> {
    const wasImporting = round?.isImporting() ?? true;
    const { free, hosts: held } = await runner.room();
    if (free <= 0) return POLL_MS;
    const ready = await chooser.next(free, held);
    if (ready.length > 0) {
      await runner.submit(ready.map((host) => ({ host, asOf: pace.asOf, intervalMs: pace.intervalMs })));
    }
    if (ready.length === free) return POLL_MS;

    const next = await outlook(db, pace, [...held, ...ready], LONGEST_AWAITED_PAUSE_MS);
    if (next.hasWork || wasImporting) {
      drainedAt = null;
      return Math.min(POLL_MS, Math.max(1, Math.ceil(next.nextInMs ?? POLL_MS)));
    }
    // Probes begun after our last one belong to a scheduler that runs beside this crawl.
    drainedAt ??= performance.now();
    return next.oldestClaimMs === null || next.oldestClaimMs < performance.now() - drainedAt - POLL_MS
      ? null
      : POLL_MS / 4;
  }

  signal.addEventListener("abort", wakeup.wake);
  while (!signal.aborted && !round?.givesUp()) {
    try {
      const sleepMs = await step();
      if (failingSince !== null) log.info("scheduling has resumed");
      failingSince = null;
      if (sleepMs === null) break;
      await wakeup.sleep(sleepMs);
    } catch (error) {
      if (failingSince === null) log.error(`scheduling is held up: ${messageOf(error)}`);
      failingSince ??= Date.now();
      if (round && Date.now() - failingSince > CRAWL_PATIENCE_MS) throw error;
      await wakeup.sleep(POLL_MS);
    }
  }
  signal.removeEventListener("abort", wakeup.wake);
}
