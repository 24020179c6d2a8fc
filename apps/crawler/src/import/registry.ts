import { DAY, formatDuration, HOUR, MINUTE, messageOf, pause, plural, SECOND } from "@mcp-trust/core";
import { type ListingBatch, RegistryApi, walkFile, walkRegistry } from "@mcp-trust/sources";
import {
  databaseNow,
  type ImportState,
  namesNotAmong,
  namesOutOfScope,
  readState,
  removeListings,
  saveListings,
  topUpSample,
  writeState,
} from "@mcp-trust/store";
import { settleListingFindings } from "@mcp-trust/store/audit";
import type { Crawler } from "../context.ts";
import { auditListings } from "./listing-audit.ts";
import { isRegistryUrl, scopeOf } from "./scope.ts";
import { announceMoves } from "./url-changes.ts";

/** Allows for the registry's clock, and for rows that were being written as we passed. */
const OVERLAP_MS = 10 * MINUTE;
const LEASE_MS = 2 * MINUTE;
const ODD_ENTRIES_LOGGED = 10;
const SHORTEST_PERIOD_MS = 5 * SECOND;

function scopeKey({ settings }: Crawler): string {
  return JSON.stringify([settings.registry, settings.match]);
}

/** Applies changed settings to what is already known, before anything is probed. */
export async function applyScope(crawler: Crawler): Promise<void> {
  const { db, settings } = crawler;
  const state = await readState(db, "import");
  if (state && state.scope !== scopeKey(crawler) && settings.match.length > 0) {
    await removeListings(db, await namesOutOfScope(db, scopeOf(settings.match)), "out_of_scope");
  }
  if (settings.sampleOnly) await topUpSample(db);
}

interface Plan {
  state: ImportState;
  startedAt: string;
  isWhole: boolean;
  isDue: boolean;
}

async function planImport(crawler: Crawler): Promise<Plan> {
  const { db, settings } = crawler;
  const [stored, relistedAt] = [await readState(db, "import"), await readState(db, "relistedAt")];
  const fresh = {
    scope: scopeKey(crawler),
    startedAt: null,
    wholeStartedAt: null,
    finishedAt: null,
    failure: null,
  };
  const state = stored?.scope === fresh.scope ? stored : fresh;
  const startedAt = await databaseNow(db);
  const ageOf = (time: string | null): number => (time ? Date.parse(startedAt) - Date.parse(time) : Infinity);
  // An index that probes more often than every 6 hours, as in a test, imports more often too.
  const isWholeDue =
    ageOf(state.wholeStartedAt) >= Math.min(DAY, 4 * settings.intervalMs) ||
    ageOf(relistedAt) <= ageOf(state.wholeStartedAt);
  const isDue = isWholeDue || ageOf(state.startedAt) >= Math.min(HOUR, settings.intervalMs / 6);
  return { state, startedAt, isDue, isWhole: isWholeDue || !isRegistryUrl(settings.registry) };
}

async function* batchesFor(
  { settings, egress, signal }: Crawler,
  { isWhole, state }: Plan,
): AsyncGenerator<ListingBatch> {
  if (!isRegistryUrl(settings.registry)) return yield* walkFile(settings.registry);
  const since = isWhole ? null : new Date(Date.parse(state.startedAt ?? "") - OVERLAP_MS).toISOString();
  const api = new RegistryApi(settings.registry, egress, signal);
  try {
    yield* walkRegistry(api, since);
  } finally {
    api.close();
  }
}

async function walk(crawler: Crawler, plan: Plan, onBatch: () => unknown): Promise<void> {
  const { db, log, settings, signal } = crawler;
  const inScope = scopeOf(settings.match);
  const seen = new Set<string>();
  let [changed, odd] = [0, 0];
  for await (const batch of batchesFor(crawler, plan)) {
    signal.throwIfAborted();
    for (const { name } of [...batch.listings, ...batch.odd]) if (name !== null) seen.add(name);
    for (const { name, problem } of batch.odd) {
      if (++odd <= ODD_ENTRIES_LOGGED)
        log.warn({ entry: name }, `skipped an entry: ${name ? `${name}: ` : ""}${problem}`);
    }
    const saved = batch.listings.length > 0 ? await saveListings(db, batch.listings, inScope) : 0;
    await removeListings(db, batch.erased ?? [], "erased");
    if (settings.sampleOnly && saved > 0) await topUpSample(db);
    changed += saved;
    await onBatch();
    await crawler.upkeep.wrote(saved);
  }
  const gone = plan.isWhole ? await namesNotAmong(db, seen, new Date(plan.startedAt)) : [];
  // After a change of our own settings, a missing name says nothing about its publisher.
  await removeListings(db, gone, plan.state.wholeStartedAt === null ? "out_of_scope" : "erased");
  if (settings.sampleOnly) await topUpSample(db);
  const counts = { names: seen.size, changed, removed: gone.length, skipped: odd };
  const what = plan.isWhole ? "the whole registry" : "the registry's changes";
  log.info(
    counts,
    `imported ${what}: ${plural(seen.size, "name")}, ${changed} new or changed, ${odd} skipped`,
  );
}

async function runImport(crawler: Crawler, plan: Plan, onBatch: () => unknown): Promise<void> {
  const { db, signal } = crawler;
  const { state, startedAt } = plan;
  try {
    await walk(crawler, plan, onBatch);
  } catch (error) {
    const failure = { at: new Date().toISOString(), message: messageOf(error) };
    if (!signal.aborted) await db.write((tx) => writeState(tx, "import", { ...state, failure }));
    throw error;
  }
  const wholeStartedAt = plan.isWhole ? startedAt : state.wholeStartedAt;
  const finishedAt = new Date().toISOString();
  await db.write((tx) =>
    writeState(tx, "import", { ...state, startedAt, wholeStartedAt, finishedAt, failure: null }),
  );
}

/** One import now: whole if that is due, else of what changed. */
export async function importOnce(crawler: Crawler, onBatch: () => void): Promise<void> {
  await runImport(crawler, await planImport(crawler), onBatch);
  await auditListings(crawler);
}

/** Two schedulers, as in a rolling deploy, would together exceed the registry's rate limit. */
async function importUnderLease(crawler: Crawler, plan: Plan, onBatch: () => void): Promise<void> {
  const { db } = crawler;
  const leaseFor = (ms: number): string => new Date(Date.now() + ms).toISOString();
  const isOurs = await db.write(async (tx) => {
    if (!db.isOwner && ((await readState(tx, "importLease")) ?? "") > leaseFor(0)) return false;
    await writeState(tx, "importLease", leaseFor(LEASE_MS));
    return true;
  });
  if (!isOurs) return;
  try {
    await runImport(crawler, plan, () => {
      onBatch();
      return db.write((tx) => writeState(tx, "importLease", leaseFor(LEASE_MS)));
    });
    await auditListings(crawler);
  } finally {
    await db.write((tx) => writeState(tx, "importLease", leaseFor(0)));
  }
}

/** Imports each hour, and whole each day, until the process stops. */
export async function keepImporting(crawler: Crawler, onBatch: () => void): Promise<void> {
  const { log, settings, signal } = crawler;
  let mustRead = !isRegistryUrl(settings.registry);
  for (let failures = 0; !signal.aborted; ) {
    try {
      const plan = await planImport(crawler);
      if (plan.isDue || mustRead) await importUnderLease(crawler, plan, onBatch);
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
