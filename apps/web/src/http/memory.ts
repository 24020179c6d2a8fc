import { MINUTE } from "@mcp-trust/core";
import type { Queries } from "@mcp-trust/store";
import { holdsMoreThan } from "@mcp-trust/store/site";
import type { Site } from "../site.ts";

/** Up to here, reading the whole index for each page is quick, and nothing shown is ever behind. */
const SMALL_INDEX = 2000;
const MAX_ENTRIES = 200;

/** Keeps reads of the whole index for a while, so that a page costs the same however large that is. */
export class Memory {
  readonly #entries = new Map<string, { value: Promise<unknown>; expiresAt: number }>();

  constructor(readonly lifetimeMs: number = MINUTE) {}

  clear(): void {
    this.#entries.clear();
  }

  readonly remember: Site["remember"] = <Value>(key: string, read: () => Promise<Value>) => {
    const known = this.#entries.get(key);
    if (known && known.expiresAt > Date.now()) return known.value as Promise<Value>;
    const value = read();
    this.#entries.delete(key);
    this.#entries.set(key, { value, expiresAt: Date.now() + this.lifetimeMs });
    value.catch(() => this.#entries.delete(key));
    const [oldest = ""] = this.#entries.keys();
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(oldest);
    return value;
  };

  /** The same, but a small index is read afresh each time. */
  ifLarge(db: Queries): Site["remember"] {
    return async (key, read) => {
      const isLarge = await this.remember("is large", () => holdsMoreThan(db, SMALL_INDEX));
      if (isLarge) return this.remember(key, read);
      this.#entries.delete("is large");
      return read();
    };
  }
}
