import { MINUTE } from "@mcp-trust/core";
import { LRUCache } from "lru-cache";
import type { Site } from "../site.ts";
import type { Built } from "./answers.ts";

const KEPT_READS = 200;
const KEPT_BYTES = 128 * 1024 * 1024;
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

/** Keeps reads of the whole index, so that a page costs the same however large that is. */
export function remembering(ttl?: number): Site["remember"] {
  return cacheOf({ max: KEPT_READS, ttl }) as Site["remember"];
}

interface Caches {
  remember: Site["remember"];
  answer(key: string, make: Read<Built | null>): Promise<Built | null>;
}

function emptyCaches(isLarge: Read<boolean>): Caches {
  const sizeOf = (built: Built | null): number => built?.bytes.length || 1;
  const answers = cacheOf<Built | null>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ value }) => sizeOf(value),
    ttl: MINUTE,
    ttlAutopurge: true,
  });
  const [sizes, remember] = [cacheOf<boolean>({ max: 1, ttl: MINUTE }), remembering(MINUTE)];
  return {
    // A small index is read afresh each time, so that nothing shown is ever behind.
    remember: async (key, read) =>
      (await sizes("is large", isLarge, Boolean)) ? remember(key, read) : read(),
    answer: (key, make) => answers(key, make, (built) => sizeOf(built) >= COSTLY_BYTES),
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
