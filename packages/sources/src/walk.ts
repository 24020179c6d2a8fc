import type { Json } from "@mcp-trust/core";
import { type Listing, type OddEntry, readEntry } from "./listing.ts";
import type { RegistryApi } from "./registry-api.ts";
import { readRegistryFile } from "./registry-file.ts";
import { CurrentVersions } from "./versions.ts";

/** A step of a walk. A walk that throws is partial, and proves nothing about what it did not see. */
export interface ListingBatch {
  /** The current version of each name, which may be a deleted one. */
  listings: Listing[];
  odd: OddEntry[];
  /** Names that the registry no longer knows. */
  erased?: string[];
}

const FILE_BATCH = 500;

function sift(entries: (Listing | OddEntry)[], versions: CurrentVersions): ListingBatch {
  const batch: ListingBatch = { listings: [], odd: [] };
  for (const entry of entries) {
    if ("problem" in entry) batch.odd.push(entry);
    else if (versions.offer(entry)) batch.listings.push(entry);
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

/** The whole registry, or what changed after `updatedSince`. */
export async function* walkRegistry(
  api: RegistryApi,
  updatedSince: string | null,
): AsyncGenerator<ListingBatch> {
  const versions = new CurrentVersions();
  for await (const rows of api.pages(updatedSince)) yield sift(rows.map(readEntry), versions);
  if (updatedSince === null) return yield* inBatches(versions.remaining());

  // Promoting an older version does not touch its `updatedAt`, so these names are read whole.
  yield* walkNames(api, versions.openNames);
}

export async function* walkNames(api: RegistryApi, names: string[]): AsyncGenerator<ListingBatch> {
  for (const name of names) {
    const rows: Json[] = await api.versions(name);
    yield rows.length === 0 ? { listings: [], odd: [], erased: [name] } : settle(rows.map(readEntry));
  }
}
