import { MINUTE } from "@mcp-trust/core";
import { LRUCache } from "lru-cache";

export const SHARED_MS = MINUTE;

interface Entry<Value> {
  value: Promise<Value>;
  startedAt: number;
  isOver: boolean;
}

/** Lets requests share one look-up. A failed one is forgotten at once, and any after a minute. */
export class SharedLookups<Value> {
  // Purged on time, since the keys are URLs that people asked about. The quotas bound their number.
  readonly #entries = new LRUCache<string, Entry<Value>>({ ttl: SHARED_MS, ttlAutopurge: true });

  /**
   * An identical `question` shares for the whole minute. Another one about the same `target` shares a
   * look-up that is running or younger than `spacingMs`, when no new one could start anyway.
   */
  get(target: string, question: string, spacingMs: number, lookUp: () => Promise<Value>): Promise<Value> {
    const key = `${target} ${question}`;
    const latest = this.#entries.get(target);
    const isFresh = latest && (!latest.isOver || Date.now() - latest.startedAt < spacingMs);
    const own = this.#entries.get(key);
    // What another question has learnt since must not be hidden behind an older answer.
    if (own) return (latest?.isOver ? latest : own).value;
    const entry = isFresh ? latest : { value: lookUp(), startedAt: Date.now(), isOver: false };
    for (const name of isFresh ? [key] : [key, target]) this.#keep(name, entry);
    return entry.value;
  }

  #keep(name: string, entry: Entry<Value>): void {
    this.#entries.set(name, entry, { ttl: Math.max(1, entry.startedAt + SHARED_MS - Date.now()) });
    entry.value.then(
      () => (entry.isOver = true),
      () => this.#entries.peek(name) === entry && this.#entries.delete(name),
    );
  }
}
