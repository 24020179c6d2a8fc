// The scheduler with queues in place of the database's indexes. The lanes' shares and the weights are the product's.
import { HOUR, SECOND } from "@mcp-trust/core";
import { CHANGED_WEIGHT, HEAD_START_ROUNDS, LANES, LARGE_HOST, type Lane, Lanes } from "@mcp-trust/store";
import { Queue } from "./queue.ts";
import type { Operator } from "./registry.ts";

export const INTERVAL_MS = 6 * HOUR;
export const SPACING_MS = 5 * SECOND;

/** `turns` has no `changed` or `late` lane. `oldest` knows nothing but the time of the last attempt. */
export type Order = "turns" | "oldest" | "product";

export interface Turn {
  lane: Lane;
  operator: number;
  endpoint: number;
}

const NONE = -1;

/** An operator has one probe at a time, as it does whenever others are waiting. */
export class Schedule {
  readonly #operators: Operator[];
  readonly #attempts: Float64Array;
  readonly #order: Order;
  readonly #roundMs: number;
  readonly #lanes = new Lanes();
  readonly #queues: Record<Lane | "largeNotDue", Queue>;
  readonly #largeKeys = new Map<number, number>();
  // Each operator has two linked lists of endpoints, oldest attempt first: the unchanged, and the changed.
  readonly #heads: Int32Array;
  readonly #tails: Int32Array;
  readonly #following: Int32Array;

  constructor(operators: Operator[], attempts: Float64Array, order: Order, roundMs: number) {
    this.#roundMs = roundMs;
    this.#operators = operators;
    this.#attempts = attempts;
    this.#order = order;
    const queue = (): Queue => new Queue(operators.length);
    const [changed, late, due, backlog, large, largeNotDue] = [
      queue(),
      queue(),
      queue(),
      queue(),
      queue(),
      queue(),
    ];
    this.#queues = { changed, late, due, backlog, large, largeNotDue, new: new Queue(0) };
    this.#heads = new Int32Array(2 * operators.length).fill(NONE);
    this.#tails = new Int32Array(2 * operators.length);
    this.#following = new Int32Array(attempts.length);
  }

  /** Call it for an operator's endpoints in the order of their attempts. */
  file(operator: number, endpoint: number, hasChangedLately: boolean): void {
    const list = 2 * operator + Number(hasChangedLately && this.#order === "product");
    if (this.#heads[list] === NONE) this.#heads[list] = endpoint;
    else this.#following[this.#tails[list] ?? NONE] = endpoint;
    this.#tails[list] = endpoint;
    this.#following[endpoint] = NONE;
  }

  /** Puts an operator that may be probed again into its lanes. */
  admit(operator: number, lastTurn: number): void {
    const { changed, late, due, backlog, largeNotDue } = this.#queues;
    const oldestChanged = this.#oldest(2 * operator + 1);
    const oldest = Math.min(this.#oldest(2 * operator), oldestChanged);
    if (this.#order === "oldest" || oldest > lastTurn - INTERVAL_MS) due.add(operator, oldest);
    else {
      backlog.add(operator, lastTurn);
      if (this.#order === "product") late.add(operator, oldest);
    }
    if (Number.isFinite(oldestChanged)) changed.add(operator, oldestChanged);
    const { hasOneHost = false, size = 0 } = this.#operators[operator] ?? {};
    if (this.#order !== "oldest" && hasOneHost && size >= LARGE_HOST) {
      largeNotDue.add(operator, oldest);
      this.#largeKeys.set(operator, lastTurn - Math.min(size, 1000) * SPACING_MS);
    }
  }

  /** Takes an endpoint out of its list, and its operator out of every lane. */
  take(now: number, slotsOf: (lane: Lane) => number): Turn | null {
    const { changed, late, due, backlog, large, largeNotDue } = this.#queues;
    const dueBefore = now - INTERVAL_MS;
    while (largeNotDue.firstKey <= dueBefore) {
      large.add(largeNotDue.first, this.#largeKeys.get(largeNotDue.first) ?? 0);
      largeNotDue.remove(largeNotDue.first);
    }
    const oldest = late.firstKey < due.firstKey ? late : due;
    const firsts: Record<Lane, number> = {
      changed: CHANGED_WEIGHT * (dueBefore - changed.firstKey) >= INTERVAL_MS ? changed.first : NONE,
      late: this.#order === "product" && dueBefore - oldest.firstKey >= INTERVAL_MS ? oldest.first : NONE,
      due: due.firstKey <= dueBefore ? due.first : NONE,
      backlog: backlog.first,
      large: large.first,
      new: NONE,
    };
    const lane = this.#lanes.serve(
      LANES.filter((one) => firsts[one] !== NONE),
      slotsOf,
    );
    if (!lane) return null;
    const operator = firsts[lane];
    const isInBoth = changed.isNearFront(operator) && late.isNearFront(operator);
    for (const queue of [changed, late, due, backlog, large]) queue.remove(operator);
    const isWeighed = isInBoth || this.#operators[operator]?.hasOneHost;
    const list = 2 * operator + Number(this.#takesChanged(operator, dueBefore, isWeighed ? null : lane));
    const endpoint = this.#heads[list] ?? NONE;
    this.#heads[list] = this.#following[endpoint] ?? NONE;
    return { lane, operator, endpoint };
  }

  /** A lane picks among an operator's hosts. On one host, the weighted lateness decides. */
  #takesChanged(operator: number, dueBefore: number, lane: Lane | null): boolean {
    if (lane === "changed") return true;
    const lateness = dueBefore - this.#oldest(2 * operator + 1);
    const weight = lane === null && CHANGED_WEIGHT * lateness >= INTERVAL_MS ? CHANGED_WEIGHT : 1;
    const most = HEAD_START_ROUNDS * this.#roundMs - INTERVAL_MS;
    return Math.max(lateness, Math.min(most, weight * lateness)) > dueBefore - this.#oldest(2 * operator);
  }

  #oldest(list: number): number {
    const head = this.#heads[list] ?? NONE;
    return head === NONE ? Number.POSITIVE_INFINITY : (this.#attempts[head] ?? 0);
  }
}
