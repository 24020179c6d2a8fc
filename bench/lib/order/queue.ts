/** The numbers below `capacity`, lowest key first. Any of them can leave out of turn. */
export class Queue {
  readonly #items: Int32Array;
  readonly #keys: Float64Array;
  readonly #places: Int32Array;
  #size = 0;

  constructor(capacity: number) {
    this.#items = new Int32Array(capacity);
    this.#keys = new Float64Array(capacity);
    this.#places = new Int32Array(capacity).fill(-1);
  }

  get first(): number {
    return this.#size > 0 ? (this.#items[0] ?? -1) : -1;
  }

  get firstKey(): number {
    return this.#keyAt(0);
  }

  /** Whether it is in the heap's top three rows, which stand for the few that the product reads of a lane. */
  isNearFront(item: number): boolean {
    const place = this.#places[item] ?? -1;
    return place >= 0 && place < 7;
  }

  add(item: number, key: number): void {
    this.#settle(this.#size++, item, key);
  }

  remove(item: number): void {
    const place = this.#places[item] ?? -1;
    if (place < 0) return;
    this.#places[item] = -1;
    const key = this.#keyAt(this.#size - 1);
    if (place < --this.#size) this.#settle(place, this.#items[this.#size] ?? -1, key);
  }

  #keyAt(place: number): number {
    return place < this.#size ? (this.#keys[place] ?? 0) : Number.POSITIVE_INFINITY;
  }

  #put(place: number, item: number, key: number): void {
    this.#items[place] = item;
    this.#keys[place] = key;
    this.#places[item] = place;
  }

  /** A binary heap: the gap at `start` moves up or down until the key fits there. */
  #settle(start: number, item: number, key: number): void {
    let gap = start;
    for (;;) {
      const parent = (gap - 1) >> 1;
      const child = 2 * gap + (this.#keyAt(2 * gap + 2) < this.#keyAt(2 * gap + 1) ? 2 : 1);
      const from = gap > 0 && this.#keyAt(parent) > key ? parent : this.#keyAt(child) < key ? child : -1;
      if (from < 0) break;
      this.#put(gap, this.#items[from] ?? -1, this.#keyAt(from));
      gap = from;
    }
    this.#put(gap, item, key);
  }
}
