import pLimit from "p-limit";

/** Work that takes longer goes on beside the others, so that a slow answer holds up no quick one. */
const LONGEST_TURN_MS = 100;

/**
 * Builds a few answers at a time, in the order they were asked for. Started all at once they would end no sooner,
 * and each query of the home page, a preflight or a probe would wait behind one of every visitor's.
 */
export function takingTurns(atOnce: number): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const limit = pLimit(atOnce);
  return async (work) => {
    const endTurn = await new Promise<() => void>(
      (begin) => void limit(() => new Promise<void>((end) => begin(end))),
    );
    const timer = setTimeout(endTurn, LONGEST_TURN_MS);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      endTurn();
    }
  };
}
