import { MINUTE } from "@mcp-trust/core";
import { type Database, readState } from "@mcp-trust/store";
import { holdsMoreThan } from "@mcp-trust/store/site";
import { LRUCache } from "lru-cache";
import type { Site } from "../site.ts";
import { type Built, MOST_IN_MEMORY } from "./answers.ts";
import { remembering } from "./kept-reads.ts";
import { NoScratchSpace } from "./scratch-files.ts";

/** Up to this many endpoints, reading the whole index for each page is quick. */
const SMALL_INDEX = 2000;
/** An answer this large is kept for a minute. Smaller ones are always fresh. */
const COSTLY_BYTES = 512 * 1024;

type Read<Value> = () => Promise<Value>;
type Limits<Value> = LRUCache.Options<string, { value: Value }, Read<Value>>;

/** Callers that come together share one read. It is finished for them even if its entry is evicted. */
function cacheOf<Value>(limits: Limits<Value>) {
  const cache = new LRUCache<string, { value: Value }, Read<Value>>({
    ...limits,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: read }) => ({ value: await read() }),
  });
  return async (key: string, read: Read<Value>, isKept = (_value: Value) => true): Promise<Value> => {
    const { value } = await cache.forceFetch(key, { context: read });
    if (!isKept(value)) cache.delete(key);
    return value;
  };
}

interface Caches {
  remember: Site["remember"];
  answer(path: string, query: URLSearchParams, make: Read<Built | null>): Promise<Built | null>;
}

/** A lack of room is kept like an answer, since finding it out costs a good part of a build. */
function answerCache(maxSize: number): (key: string, make: Read<Built | null>) => Promise<Built | null> {
  type Outcome = Built | NoScratchSpace | null;
  const sizeOf = (outcome: Outcome): number =>
    outcome === null ? 1 : "bytes" in outcome ? outcome.bytes.length || 1 : COSTLY_BYTES;
  const outcomes = cacheOf<Outcome>({
    maxSize,
    sizeCalculation: ({ value }) => sizeOf(value),
    ttl: MINUTE,
    ttlAutopurge: true,
  });
  const lackOfRoom = (error: unknown): NoScratchSpace => {
    if (error instanceof NoScratchSpace) return error;
    throw error;
  };
  return async (key, make) => {
    const isKept = (outcome: Outcome): boolean => sizeOf(outcome) >= COSTLY_BYTES;
    const outcome = await outcomes(key, () => make().catch(lackOfRoom), isKept);
    if (outcome instanceof NoScratchSpace) throw outcome;
    return outcome;
  };
}

function emptyCaches(isLarge: Read<boolean>): Caches {
  // Apart, so that made-up queries cannot push out the list of the whole index and have it built again.
  const [plain, queried] = [answerCache(2 * MOST_IN_MEMORY), answerCache(MOST_IN_MEMORY)];
  const [sizes, remember] = [cacheOf<boolean>({ max: 1, ttl: MINUTE }), remembering()];
  return {
    // A small index is read afresh each time, so that nothing shown is ever behind.
    remember: async (key, read) =>
      (await sizes("is large", isLarge, Boolean)) ? remember(key, read) : read(),
    answer: (path, query, make) => (query.size === 0 ? plain(path, make) : queried(`${path}?${query}`, make)),
  };
}

/**
 * The server's caches since the latest erasure: what was deleted must not be served again.
 * They are replaced and not cleared, since a read that is under way would still be stored.
 */
export function serverCaches(isLarge: Read<boolean>): (erasure: string | null) => Caches {
  let [lastErasure, caches]: [string | null, Caches] = [null, emptyCaches(isLarge)];
  return (erasure) => {
    if (erasure !== lastErasure) [lastErasure, caches] = [erasure, emptyCaches(isLarge)];
    return caches;
  };
}

export function cachesOf(db: Database): (erasure: string | null) => Caches {
  return serverCaches(() => holdsMoreThan(db, SMALL_INDEX));
}

/** The site's way of keeping reads, for what is served beside it. */
export function rememberingOf(db: Database): Site["remember"] {
  const cachesSince = cachesOf(db);
  return async (key, read) => cachesSince(await readState(db, "erasure")).remember(key, read);
}
