import { hash, randomUUID } from "node:crypto";

const EMPTY = 0n;

/**
 * A set of strings that keeps 64 bits of each, outside the heap: a walk must remember every name in the
 * registry. Each set has a salt of its own, so nobody can choose two names that it takes for one.
 */
export class NameSet {
  size = 0;
  readonly #salt = randomUUID();
  #slots = new BigUint64Array(64);

  has(name: string): boolean {
    return this.#slots[this.#slotOf(this.#digestOf(name))] !== EMPTY;
  }

  add(name: string): void {
    const digest = this.#digestOf(name);
    const slot = this.#slotOf(digest);
    if (this.#slots[slot] !== EMPTY) return;
    this.#slots[slot] = digest;
    if (++this.size > 0.75 * this.#slots.length) this.#grow();
  }

  #digestOf(name: string): bigint {
    return BigInt(`0x${hash("sha256", this.#salt + name).slice(0, 16)}`) || 1n;
  }

  /** Where the digest is, or the empty slot where it belongs. */
  #slotOf(digest: bigint): number {
    const { length } = this.#slots;
    let slot = Number(digest % BigInt(length));
    while (this.#slots[slot] !== EMPTY && this.#slots[slot] !== digest) slot = (slot + 1) % length;
    return slot;
  }

  #grow(): void {
    const before = this.#slots;
    this.#slots = new BigUint64Array(2 * before.length);
    for (const digest of before) if (digest !== EMPTY) this.#slots[this.#slotOf(digest)] = digest;
  }
}
