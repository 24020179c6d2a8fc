import { countsAs, FAILURE_PHRASES, type State } from "../grading/state.ts";
import { draft, type EventDraft } from "./event.ts";

const ROUNDS_TO_DOWN = 2;

/**
 * `failedRounds` counts the failures since the last success. It is undefined before the first success,
 * since a server that we never saw working has not gone down.
 */
export function followAvailability(
  failedRounds: number | undefined,
  state: State,
): { failedRounds: number | undefined; event: EventDraft | null } {
  const outcome = countsAs(state);
  const wasDown = failedRounds === ROUNDS_TO_DOWN;
  if (outcome === "success") {
    const event = wasDown
      ? draft("availability", "additive", "It answers again", { type: "recovered", state })
      : null;
    return { failedRounds: 0, event };
  }
  if (outcome === null || failedRounds === undefined || wasDown) return { failedRounds, event: null };
  const sentence = `Two rounds in a row failed: ${FAILURE_PHRASES[state]}`;
  const isDown = failedRounds + 1 === ROUNDS_TO_DOWN;
  const event = isDown ? draft("availability", "breaking", sentence, { type: "down", state }) : null;
  return { failedRounds: failedRounds + 1, event };
}
