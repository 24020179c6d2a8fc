import { MINUTE } from "@mcp-trust/core";
import { LRUCache } from "lru-cache";
import type { Site } from "../site.ts";

const KEPT_READS = 200;
/** In all lists together, such as the hosts of an operator. A longer list is kept alone. */
const KEPT_ROWS = 200_000;
/** A read that takes this long is renewed behind the requests, which get the last one meanwhile. */
const SLOW_MS = 50;
/** A slow read is renewed after this many times its own length, so that it costs the database little. */
const REST_FACTOR = 30;
const LONGEST_REST_MS = 5 * MINUTE;
const OLDEST_MS = 10 * MINUTE;

interface Kept {
  value: unknown;
  renewAt: number;
  expiresAt: number;
}

/** Callers that come together share one read. A failure is not kept. */
function keptReads(clock: () => number): Site["remember"] {
  const kept = new LRUCache<string, Kept>({
    max: KEPT_READS,
    maxSize: KEPT_ROWS,
    sizeCalculation: ({ value }) => Math.min(KEPT_ROWS, 1 + (Array.isArray(value) ? value.length : 0)),
  });
  const underWay = new Map<string, Promise<unknown>>();

  async function renew(key: string, read: () => Promise<unknown>): Promise<unknown> {
    const startedAt = clock();
    const value = await read();
    const tookMs = clock() - startedAt;
    const renewAt = startedAt + Math.min(Math.max(MINUTE, REST_FACTOR * tookMs), LONGEST_REST_MS);
    kept.set(key, { value, renewAt, expiresAt: tookMs < SLOW_MS ? renewAt : startedAt + OLDEST_MS });
    return value;
  }

  return async <Value>(key: string, read: () => Promise<Value>) => {
    const [last, now] = [kept.get(key), clock()];
    if (last && now < last.renewAt) return last.value as Value;
    const next = underWay.get(key) ?? renew(key, read).finally(() => underWay.delete(key));
    underWay.set(key, next);
    if (!last || now >= last.expiresAt) return next as Promise<Value>;
    // If it goes on failing, callers are told once the last value has expired.
    next.catch(() => {});
    return last.value as Value;
  };
}

/** Keeps reads of the whole index, so that a page costs the same however large that is. */
export function remembering(clock = (): number => performance.now()): Site["remember"] {
  // Apart, so that made-up queries cannot push out what every page needs.
  const [plain, queried] = [keptReads(clock), keptReads(clock)];
  return (key, read) => (/\?./.test(key) ? queried : plain)(key, read);
}
