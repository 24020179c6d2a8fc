import { once } from "node:events";
import { messageOf, pause, plural, SECOND } from "@mcp-trust/core";
import {
  databaseNow,
  endAllClaims,
  groupHosts,
  measureWaits,
  outagesSince,
  readState,
} from "@mcp-trust/store";
import type { Crawler } from "./context.ts";
import { importOnce, keepImporting } from "./import/registry.ts";
import { applyScope, isRegistryUrl } from "./import/scope.ts";
import { announceMoves } from "./import/url-changes.ts";
import { Prober } from "./round/prober.ts";
import { dispatch, type OneRound } from "./schedule/dispatch.ts";
import { type Handler, localRunner } from "./schedule/local-runner.ts";
import { Wakeup } from "./schedule/wakeup.ts";
import { keepNotingClock, noteClock } from "./status/clock.ts";
import { keepMeasuringWaits } from "./status/waits.ts";

/** Lets an import withdraw what has left the registry before we probe it once more. */
const IMPORT_HEAD_START_MS = 3 * SECOND;

/**
 * The control is the registry by default, and a crawl must go on when only the registry is down.
 * So it stops for an outage only once this many probes in a row have reached nobody.
 */
const SPOILED_BEFORE_GIVING_UP = 20;

function pausingForOutages(prober: Prober, wakeup: Wakeup): Handler {
  let rest: Promise<void> | null = null;
  return {
    handle: prober.handle,
    resting() {
      if (prober.uplink.outage === null) return null;
      rest ??= prober.uplink.untilBack().then(() => {
        rest = null;
        wakeup.wake();
      });
      return rest;
    },
  };
}

interface Duties {
  /** Runs the jobs that reach this process. */
  handler: Handler | null;
  /** Whether to put jobs into Redis. Without Redis, whoever has a handler finds its own. */
  feedsQueue: boolean;
  round?: OneRound;
}

async function work(crawler: Crawler, wakeup: Wakeup, { handler, feedsQueue, round }: Duties): Promise<void> {
  const { redisUrl, concurrency } = crawler.settings;
  const queue = redisUrl ? { url: redisUrl, ...(await import("./schedule/queue.ts")) } : null;
  const stopWorker = handler && queue?.startQueueWorker(crawler, queue.url, handler);
  const runner = queue
    ? feedsQueue
      ? queue.queueRunner(crawler, queue.url, wakeup.wake)
      : null
    : handler && localRunner(handler, concurrency, wakeup.wake);
  try {
    if (runner) await dispatch(crawler, runner, wakeup, round);
    else if (!crawler.signal.aborted) await once(crawler.signal, "abort");
  } finally {
    await Promise.all([runner?.close(), stopWorker?.()]);
  }
}

/** Brings what is stored into line with the present clock and settings. */
async function prepareSchedule(crawler: Crawler): Promise<void> {
  await groupHosts(crawler.db, crawler.settings.sharedSuffixes);
  await noteClock(crawler);
  await applyScope(crawler);
}

export interface Roles {
  scheduler: boolean;
  worker: boolean;
}

/** Keeps the index current until the process is asked to stop. */
export async function keepCrawling(crawler: Crawler, roles: Roles): Promise<void> {
  const wakeup = new Wakeup();
  if (crawler.db.isOwner) await endAllClaims(crawler.db);
  if (roles.scheduler) await prepareSchedule(crawler);
  const prober = roles.worker ? new Prober(crawler) : null;
  const handler = prober && pausingForOutages(prober, wakeup);
  const stopped = crawler.signal.aborted ? Promise.resolve() : once(crawler.signal, "abort");
  await Promise.all([
    roles.scheduler && keepImporting(crawler, wakeup.wake),
    roles.scheduler && keepNotingClock(crawler),
    roles.scheduler && keepMeasuringWaits(crawler, crawler.signal),
    work(crawler, wakeup, { handler, feedsQueue: roles.scheduler }),
    stopped.then(() => prober?.finish()),
  ]);
}

export interface CrawlOptions {
  acceptsRemovals?: boolean;
  onStart(round: Pick<OneRound, "asOf" | "isImporting">): void;
}

/** Imports, and probes each due endpoint once. Returns the ways in which we ourselves failed. */
export async function crawlOnce(
  crawler: Crawler,
  { onStart, acceptsRemovals }: CrawlOptions,
): Promise<string[]> {
  const { db, settings } = crawler;
  const wakeup = new Wakeup();
  const failures: string[] = [];
  if (db.isOwner) await endAllClaims(db);
  await prepareSchedule(crawler);
  const hadImported = (await readState(db, "import")) !== null;
  const prober = new Prober(crawler);
  let isImporting = true;
  const round: OneRound = {
    asOf: await databaseNow(db),
    isImporting: () => isImporting,
    givesUp: () => prober.spoiledInARow >= SPOILED_BEFORE_GIVING_UP,
  };
  onStart(round);

  const imported = new AbortController();
  const importing = importOnce(crawler, { onBatch: wakeup.wake, acceptsRemovals })
    .catch((error: unknown) => crawler.signal.aborted || failures.push(messageOf(error)))
    .finally(() => {
      isImporting = false;
      imported.abort();
      wakeup.wake();
    });
  if (hadImported)
    await (isRegistryUrl(settings.registry) ? pause(IMPORT_HEAD_START_MS, imported.signal) : importing);
  const worked = new AbortController();
  const measuring = keepMeasuringWaits(crawler, worked.signal);
  try {
    await work(crawler, wakeup, {
      handler: { handle: prober.handle, resting: () => null },
      feedsQueue: true,
      round,
    });
  } finally {
    worked.abort();
    await Promise.all([prober.finish(), importing, measuring]);
  }
  await measureWaits(db, settings);
  await announceMoves(db);
  await crawler.upkeep.tidy();

  const [outage] = await outagesSince(db, round.asOf);
  if (outage)
    failures.push(`the control URL could not be reached (${outage.cause}), so failures were not counted`);
  if (prober.lostRounds > 0) failures.push(`${plural(prober.lostRounds, "round")} could not be recorded`);
  return failures;
}
