import { plural } from "@mcp-trust/core";
import { type Listing, type OddEntry, readEntry } from "./listing.ts";
import { NameSet } from "./name-set.ts";
import type { RegistryApi } from "./registry-api.ts";
import { readRegistryFile } from "./registry-file.ts";
import { CurrentVersions } from "./versions.ts";

/** What a later process must know of a page to go on after it. */
export interface WalkedPage {
  /** Of the next page; null after the last. */
  cursor: string | null;
  /** Every name that has a row on it, and those among them whose current version it held. */
  names: string[];
  settled: string[];
}

/** A step of a walk. A walk that throws is partial, and proves nothing about what it did not see. */
export interface ListingBatch {
  /** The current version of each name, which may be a deleted one. */
  listings: Listing[];
  odd: OddEntry[];
  /** Names that the registry no longer knows. */
  erased?: string[];
  page?: WalkedPage;
}

const FILE_BATCH = 500;
const MAX_PAGES = 20_000;
/** A registry that filters its rows may send a few empty pages in a row, but not this many. */
const MAX_PAGES_WITHOUT_NEWS = 20;

function sift(entries: (Listing | OddEntry)[], versions: CurrentVersions): ListingBatch {
  const batch: ListingBatch = { listings: [], odd: [] };
  for (const entry of entries) {
    if ("problem" in entry) {
      batch.odd.push(entry);
      // Otherwise an older version would stand in for it, and a deleted one would delete the name.
      if (entry.name !== null && entry.isCurrent) versions.settle(entry.name);
    } else if (versions.offer(entry)) batch.listings.push(entry);
  }
  return batch;
}

function* inBatches(listings: Listing[]): Generator<ListingBatch> {
  for (let at = 0; at < listings.length; at += FILE_BATCH) {
    yield { listings: listings.slice(at, at + FILE_BATCH), odd: [] };
  }
}

function settle(entries: (Listing | OddEntry)[]): ListingBatch {
  const versions = new CurrentVersions();
  const { listings, odd } = sift(entries, versions);
  return { listings: listings.concat(versions.remaining()), odd };
}

export async function* walkFile(path: string): AsyncGenerator<ListingBatch> {
  const { listings, odd } = settle(await readRegistryFile(path));
  yield { listings: [], odd };
  yield* inBatches(listings);
}

/** Each page's entries, with the cursor that follows them. It throws when the pages do not end. */
async function* pagesOf(api: RegistryApi, updatedSince: string | null, earlierCursors: (string | null)[]) {
  const cursors = new Set(earlierCursors);
  const rowsMet = new NameSet();
  let cursor = earlierCursors.at(-1) ?? null;
  for (let withoutNews = 0; ; ) {
    const page = await api.page(updatedSince, cursor);
    const entries = page.rows.map(readEntry);
    cursor = page.cursor;
    yield { entries, cursor };
    if (cursor === null) return;

    const metBefore = rowsMet.size;
    for (const entry of entries) rowsMet.add(`${entry.name} ${entry.version}`);
    withoutNews = rowsMet.size > metBefore ? 0 : withoutNews + 1;
    if (cursors.has(cursor)) throw api.deadEnd("its pages go round in a circle");
    if (withoutNews === MAX_PAGES_WITHOUT_NEWS)
      throw api.deadEnd(`its pages do not end: ${withoutNews} in a row held nothing new`);
    if (cursors.add(cursor).size >= MAX_PAGES)
      throw api.deadEnd(`its pages do not end: we stop after ${plural(MAX_PAGES, "page")}`);
  }
}

/** The whole registry, or what changed after `updatedSince`. It goes on after the `earlier` pages. */
export async function* walkRegistry(
  api: RegistryApi,
  updatedSince: string | null,
  earlier: AsyncIterable<WalkedPage> | WalkedPage[] = [],
): AsyncGenerator<ListingBatch> {
  const versions = new CurrentVersions();
  const cursors: (string | null)[] = [];
  const leftOpen = new Set<string>();
  for await (const { cursor, names, settled } of earlier) {
    cursors.push(cursor);
    for (const name of settled) {
      versions.settle(name);
      leftOpen.delete(name);
    }
    for (const name of names) if (!versions.isSettled(name)) leftOpen.add(name);
  }
  for await (const { entries, cursor } of pagesOf(api, updatedSince, cursors)) {
    const batch = sift(entries, versions);
    const names = [...new Set(entries.flatMap(({ name }) => name ?? []))];
    yield { ...batch, page: { cursor, names, settled: names.filter((name) => versions.isSettled(name)) } };
  }

  // We hold only some rows of these names, so they are read whole. The rows of earlier pages are not
  // saved, and promoting an older version does not touch its `updatedAt`.
  const partlyRead = new Set([
    ...[...leftOpen].filter((name) => !versions.isSettled(name)),
    ...(updatedSince === null ? [] : versions.openNames),
  ]);
  yield* inBatches(versions.remaining().filter(({ name }) => !partlyRead.has(name)));
  yield* walkNames(api, [...partlyRead]);
}

export async function* walkNames(api: RegistryApi, names: string[]): AsyncGenerator<ListingBatch> {
  for (const name of names) {
    const rows = await api.versions(name);
    if (rows === "too_large")
      yield { listings: [], odd: [{ name, problem: "its versions are over 16 MiB" }] };
    else yield rows.length === 0 ? { listings: [], odd: [], erased: [name] } : settle(rows.map(readEntry));
  }
}
