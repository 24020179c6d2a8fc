import { formatDuration, MINUTE, messageOf, pause, SECOND, UserError } from "@mcp-trust/core";
import { finishWaivers, heldRemovals, type ImportState, writeState } from "@mcp-trust/store";
import { settleListingFindings } from "@mcp-trust/store/audit";
import type { Crawler } from "../context.ts";
import { underImportLease } from "./lease.ts";
import { auditListings } from "./listing-audit.ts";
import { planImport } from "./plan.ts";
import { describeHold } from "./removals.ts";
import { isRegistryUrl } from "./scope.ts";
import { announceMoves } from "./url-changes.ts";
import { type ImportOptions, importChanges, importWhole } from "./walk.ts";

const SHORTEST_PERIOD_MS = 5 * SECOND;

function saveFinished({ db }: Crawler, state: ImportState): Promise<void> {
  return db.write((tx) => writeState(tx, "import", { ...state, finishedAt: new Date().toISOString() }));
}

/** A whole walk that is slow or keeps failing must not keep new listings out. Its failure stays on show. */
async function catchUp(crawler: Crawler, options: ImportOptions): Promise<void> {
  const { state, areChangesDue, isWhole, unfinished } = await planImport(crawler);
  const isHeldUp = isWhole && (unfinished !== null || state.failure !== null);
  if (!isHeldUp || !areChangesDue || state.startedAt === null || !isRegistryUrl(crawler.settings.registry))
    return;
  try {
    await saveFinished(crawler, { ...state, ...(await importChanges(crawler, state, options)) });
  } catch (error) {
    crawler.signal.throwIfAborted();
    crawler.log.warn(`recent changes were not read: ${messageOf(error)}`);
  }
}

/** False when a whole walk has stopped part of the way, to be run again. */
async function runImport(crawler: Crawler, options: ImportOptions): Promise<boolean> {
  const plan = await planImport(crawler);
  const { state } = plan;
  try {
    const isWhole = plan.isWhole || options.acceptsRemovals;
    const done = await (isWhole
      ? importWhole(crawler, plan, options)
      : importChanges(crawler, state, options));
    if (done) await saveFinished(crawler, { ...state, ...done, failure: null });
    return done !== null;
  } catch (error) {
    const failure = { at: new Date().toISOString(), message: messageOf(error) };
    if (!crawler.signal.aborted)
      await crawler.db.write((tx) => writeState(tx, "import", { ...state, failure }));
    throw error;
  }
}

async function importAndAudit(crawler: Crawler, options: ImportOptions): Promise<void> {
  do await catchUp(crawler, options);
  while (!(await runImport(crawler, options)));
  await auditListings(crawler);
  await finishWaivers(crawler.db, crawler.signal);
}

/** Says why removals are held, if any are. */
async function holdNotice({ db }: Crawler): Promise<string | null> {
  const { names } = await heldRemovals(db);
  return names > 0 ? describeHold(names) : null;
}

/** One import now: whole if that is due, else of what changed. It throws if removals are then held. */
export async function importOnce(crawler: Crawler, options: ImportOptions): Promise<void> {
  await underImportLease(crawler, (leased) => importAndAudit(leased, options));
  const notice = await holdNotice(crawler);
  if (notice) throw new UserError(notice);
}

async function importIfDue(crawler: Crawler, mustRead: boolean, onBatch: () => void): Promise<void> {
  const isDue = async (): Promise<boolean> => mustRead || (await planImport(crawler)).isDue;
  if (!(await isDue())) return;
  await underImportLease(crawler, async (leased) => {
    // The process that had the lease before us may have done this very import.
    if (!(await isDue())) return;
    await importAndAudit(leased, { onBatch });
    const notice = await holdNotice(crawler);
    if (notice) crawler.log.error(notice);
  });
}

/** Imports each hour, and whole each day, until the process stops. */
export async function keepImporting(crawler: Crawler, onBatch: () => void): Promise<void> {
  const { log, settings, signal } = crawler;
  let mustRead = !isRegistryUrl(settings.registry);
  for (let failures = 0; !signal.aborted; ) {
    try {
      await importIfDue(crawler, mustRead, onBatch);
      await announceMoves(crawler.db);
      await settleListingFindings(crawler.db, signal);
      [failures, mustRead] = [0, false];
      await pause(SHORTEST_PERIOD_MS, signal);
    } catch (error) {
      if (signal.aborted) return;
      const waitMs = Math.min(10 * MINUTE, SHORTEST_PERIOD_MS * 2 ** failures++);
      const demo =
        failures === 1 ? " To look around with no network, use `npm run demo` or `mcp-trust demo`." : "";
      log.error(`${messageOf(error)}. Trying again in ${formatDuration(waitMs)}.${demo}`);
      await pause(waitMs, signal);
    }
  }
}
