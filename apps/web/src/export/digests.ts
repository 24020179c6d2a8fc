import { hash } from "node:crypto";

/** 64 bits in hex: enough that, among some millions, no two are the same. */
export function shortDigest(text: string): string {
  return hash("sha256", text).slice(0, 16);
}

/** A set of short digests in 8 bytes each. Add them all before asking: a question after an addition sorts. */
export class Digests {
  #values = new BigUint64Array(1024);
  #size = 0;
  #isSorted = true;

  add(digest: string): void {
    if (this.#size === this.#values.length) {
      const larger = new BigUint64Array(2 * this.#size);
      larger.set(this.#values);
      this.#values = larger;
    }
    this.#values[this.#size++] = BigInt(`0x${digest}`);
    this.#isSorted = false;
  }

  has(digest: string): boolean {
    if (!this.#isSorted) this.#values.subarray(0, this.#size).sort();
    this.#isSorted = true;
    const sought = BigInt(`0x${digest}`);
    let [low, high] = [0, this.#size];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#values[middle] ?? 0n) < sought) low = middle + 1;
      else high = middle;
    }
    return low < this.#size && this.#values[low] === sought;
  }
}
