// Who gets a free slot, among the operators that choose.ts has found at the head of each lane.

/**
 * Operators wait in lanes, and the lanes share the slots, so that a flood in one delays no other.
 * - `large`: it has a host whose spacing decides how long a round takes, so a missed turn is lost for good.
 * - `due`: an endpoint that we know has fallen due.
 * - `new`: it has an endpoint that was never probed.
 * - `backlog`: it had more due at its last turn, and went to the back of this lane.
 *
 * Two more are empty while the index keeps up. An operator waits in them as well as in the others.
 * - `changed`: an endpoint that changed lately is late.
 * - `late`: any endpoint is late. The oldest goes first, however many turns its operator has had.
 */
export const LANES = ["changed", "large", "due", "new", "backlog", "late"] as const;
export type Lane = (typeof LANES)[number];

/**
 * An endpoint is late once it has been due for a whole interval. That time counts this many times if it
 * changed lately, so among one operator's endpoints it gains at most this many turns for one of another.
 */
export const CHANGED_WEIGHT = 3;

/** The weight takes it past no endpoint that has waited this many rounds. */
export const HEAD_START_ROUNDS = 3;

/**
 * The shares while anything is late; otherwise they are even. `late` has over a quarter of those
 * of known endpoints, which is why none waits four times the mean.
 */
const SHARES: Record<Lane, number> = { changed: 4, late: 3, new: 3, due: 2, backlog: 0.75, large: 0.75 };

/** Shares the slots among the lanes. */
export class Lanes {
  #turns = 0;
  readonly #lastTurns = new Map<Lane, number>();

  /** The lane that holds the fewest slots for its share. Of equals, the one that was served longest ago. */
  serve(waiting: Lane[], slotsOf: (lane: Lane) => number): Lane | undefined {
    const isBehind = waiting.includes("late");
    let best: { lane: Lane; load: number; lastTurn: number } | undefined;
    for (const lane of LANES) {
      if (!waiting.includes(lane)) continue;
      // Rounded, so that the larger lanes still take turns when there are few slots.
      const load = Math.ceil((slotsOf(lane) + 1) * (isBehind ? SHARES.late / SHARES[lane] : 1));
      const lastTurn = this.#lastTurns.get(lane) ?? 0;
      if (!best || load < best.load || (load === best.load && lastTurn < best.lastTurn))
        best = { lane, load, lastTurn };
    }
    if (best) this.#lastTurns.set(best.lane, ++this.#turns);
    return best?.lane;
  }
}
