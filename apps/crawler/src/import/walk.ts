import { HOUR, MINUTE, plural } from "@mcp-trust/core";
import {
  DeadEnd,
  type Listing,
  type ListingBatch,
  NameSet,
  RegistryApi,
  type WalkedPage,
  walkFile,
  walkRegistry,
} from "@mcp-trust/sources";
import {
  type Absence,
  absences,
  beginWalk,
  countListings,
  databaseNow,
  endHoldsExcept,
  forgetWalk,
  holdRemovals,
  type ImportState,
  removeListings,
  savedPages,
  saveListings,
  savePage,
  topUpSample,
  type Walk,
} from "@mcp-trust/store";
import type { Crawler } from "../context.ts";
import type { Plan } from "./plan.ts";
import { namesToHold } from "./removals.ts";
import { isRegistryUrl, scopeOf } from "./scope.ts";

/** Allows for the registry's clock, and for rows that were being written as we passed. */
const OVERLAP_MS = 10 * MINUTE;
const ODD_ENTRIES_LOGGED = 10;
const MAX_LISTING_KIB = 128;
/** A whole walk stops after this long, so that recent changes are read before it goes on. */
const LONGEST_STRETCH_MS = HOUR;

export interface ImportOptions {
  onBatch(): void;
  acceptsRemovals?: boolean;
}

function isTooLarge({ status, entry }: Listing): boolean {
  // The entry of a deleted listing is not stored.
  return status !== "deleted" && Buffer.byteLength(JSON.stringify(entry)) > MAX_LISTING_KIB * 1024;
}

async function* batchesOf(
  { settings, egress, proxy, signal }: Crawler,
  since: string | null,
  earlier?: AsyncIterable<WalkedPage>,
): AsyncGenerator<ListingBatch> {
  if (!isRegistryUrl(settings.registry)) return yield* walkFile(settings.registry);
  const api = new RegistryApi(settings.registry, { ...egress, proxy }, signal, {
    retryForMs: settings.registryRetryMs,
  });
  try {
    yield* walkRegistry(api, since, earlier);
  } finally {
    api.close();
  }
}

/** Stores the batches of one walk, and counts what they held. */
class Intake {
  readonly seen = new NameSet();
  readonly #crawler: Crawler;
  readonly #options: ImportOptions;
  #changed = 0;
  #skipped = 0;

  constructor(crawler: Crawler, options: ImportOptions) {
    this.#crawler = crawler;
    this.#options = options;
  }

  async save({ listings, odd, page }: ListingBatch): Promise<void> {
    const { db, log, settings, signal, upkeep } = this.#crawler;
    signal.throwIfAborted();
    for (const name of page?.names ?? []) this.seen.add(name);
    for (const { name } of [...listings, ...odd]) if (name !== null) this.seen.add(name);
    const tooLarge = new Set(listings.filter(isTooLarge));
    const overLimit = [...tooLarge].map(({ name }) => ({
      name,
      problem: `it is over ${MAX_LISTING_KIB} KiB`,
    }));
    for (const { name, problem } of [...odd, ...overLimit]) {
      if (++this.#skipped <= ODD_ENTRIES_LOGGED)
        log.warn({ entry: name }, `skipped an entry: ${name ? `${name}: ` : ""}${problem}`);
    }
    const taken = listings.filter((listing) => !tooLarge.has(listing));
    const saved = taken.length > 0 ? await saveListings(db, taken, scopeOf(settings.match)) : 0;
    if (settings.sampleOnly && saved > 0) await topUpSample(db);
    this.#changed += saved;
    this.#options.onBatch();
    await upkeep.wrote(saved);
  }

  /** Removes the absent names or holds them, and gives those that it holds. */
  async finish(what: string, state: ImportState, absent: Absence[], listings: number): Promise<string[]> {
    const { db, log, settings, signal } = this.#crawler;
    signal.throwIfAborted();
    const isFile = !isRegistryUrl(settings.registry);
    const held = new Set(isFile ? [] : namesToHold(absent, listings, this.#options.acceptsRemovals ?? false));
    const gone = absent.map(({ name }) => name).filter((name) => !held.has(name));
    await holdRemovals(db, [...held]);
    // That another registry lacks a name says nothing about its publisher.
    await removeListings(db, gone, state.source === settings.registry ? "erased" : "out_of_scope");
    if (settings.sampleOnly) await topUpSample(db);
    const [names, changed, skipped] = [this.seen.size, this.#changed, this.#skipped];
    log.info(
      { names, changed, removed: gone.length, skipped },
      `imported ${what}: ${plural(names, "name")}, ${changed} new or changed, ${gone.length} removed as absent, ${skipped} skipped`,
    );
    return [...held];
  }
}

/** Reads what changed since the last import began. Gives what is to be stored of this one. */
export async function importChanges(
  crawler: Crawler,
  state: ImportState,
  options: ImportOptions,
): Promise<Partial<ImportState>> {
  const { db } = crawler;
  const startedAt = await databaseNow(db);
  const since = new Date(Date.parse(state.startedAt ?? "") - OVERLAP_MS).toISOString();
  const intake = new Intake(crawler, options);
  const erased = new Set<string>();
  for await (const batch of batchesOf(crawler, since)) {
    await intake.save(batch);
    for (const name of batch.erased ?? []) erased.add(name);
  }
  const absent = await absences(db, new Date(startedAt), () => true, [...erased]);
  // The count reads every listing, and matters only as a measure of the absent ones.
  const listings = absent.length > 0 ? await countListings(db) : 0;
  await intake.finish("the registry's changes", state, absent, listings);
  return { startedAt };
}

async function newWalk({ db }: Crawler, scope: string): Promise<Walk> {
  const start = { scope, startedAt: await databaseNow(db), listings: await countListings(db) };
  await beginWalk(db, start);
  return { ...start, pages: 0 };
}

/** Gives what is to be stored of the import, or null if it stopped for the recent changes to be read. */
export async function importWhole(
  crawler: Crawler,
  { state, unfinished }: Plan,
  options: ImportOptions,
): Promise<Partial<ImportState> | null> {
  const { db, log, settings } = crawler;
  const { startedAt, listings, pages } = unfinished ?? (await newWalk(crawler, state.scope));
  if (unfinished) log.info(`going on with the whole registry, after ${plural(pages, "page")}`);
  const intake = new Intake(crawler, options);
  for await (const { names } of savedPages(db)) for (const name of names) intake.seen.add(name);
  const stopsAt = state.startedAt === null ? Infinity : Date.now() + LONGEST_STRETCH_MS;
  try {
    for await (const batch of batchesOf(crawler, null, savedPages(db))) {
      await intake.save(batch);
      if (!batch.page?.cursor) continue;
      await savePage(db, batch.page);
      if (Date.now() > stopsAt) return null;
    }
  } catch (error) {
    if (error instanceof DeadEnd) await db.write(forgetWalk);
    throw error;
  }
  const absent = await absences(db, new Date(startedAt), (name) => !intake.seen.has(name));
  const held = await intake.finish("the whole registry", state, absent, listings);
  await endHoldsExcept(db, held);
  await db.write(forgetWalk);
  return {
    wholeStartedAt: startedAt,
    // Changes that were read while the walk stood still need not be read again.
    startedAt:
      Date.parse(state.startedAt ?? "") > Date.parse(startedAt) && unfinished ? state.startedAt : startedAt,
    source: held.length > 0 ? state.source : settings.registry,
  };
}
