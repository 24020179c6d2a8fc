import { DAY } from "@mcp-trust/core";
import { LATELY_DAYS, type Lane } from "@mcp-trust/store";
import { nextChange, type Registry, seeded } from "./registry.ts";
import { INTERVAL_MS, type Order, Schedule, SPACING_MS, type Turn } from "./schedule.ts";

const CONCURRENCY = 10;
/** 72,000 endpoints fit into an interval, so a probe takes 3 s. The slots start theirs one after another. */
const STEP_MS = INTERVAL_MS / 72_000;
const SPACING_STEPS = Math.ceil(SPACING_MS / STEP_MS);
/** The changes of these days are followed. The days before let the order settle. */
const FOLLOWED = { from: 7 * DAY, to: 10 * DAY };

export interface Outcome {
  /** From each change to its event, sorted. Infinite where the simulation ended too soon to tell. */
  delaysMs: Float64Array;
  /** The longest delay that it could tell. */
  horizonMs: number;
  /** The mean time between two probes of an endpoint. */
  meanWaitMs: number;
  /** The longest such time, or the longest that was still running at the end. */
  longestWaitMs: number;
}

export function simulate({ operators, chances }: Registry, order: Order, days: number): Outcome {
  const end = days * DAY;
  const random = seeded(44_497);
  const firstRoundMs = Math.max(INTERVAL_MS, chances.length * STEP_MS);
  const attempts = chances.map(() => -random() * firstRoundMs);
  const unseenChanges = chances.map((chance) => nextChange(-2 * LATELY_DAYS * DAY, chance, random));
  const drifts = chances.map(() => Number.NEGATIVE_INFINITY);
  const schedule = new Schedule(operators, attempts, order, firstRoundMs);
  const delays: number[] = [];

  /** Finds the changes up to `now`, and says whether the endpoint has changed lately. */
  function probe(endpoint: number, now: number, eventAt = now): boolean {
    let change = unseenChanges[endpoint] ?? 0;
    for (; change <= now; change = nextChange(change, chances[endpoint] ?? 0, random)) {
      if (change >= FOLLOWED.from && change < FOLLOWED.to) delays.push(eventAt - change);
      drifts[endpoint] = now > 0 ? now : change;
    }
    unseenChanges[endpoint] = change;
    return now - (drifts[endpoint] ?? 0) < LATELY_DAYS * DAY;
  }

  for (const [operator, { first, size }] of operators.entries()) {
    for (const [at, attempt] of attempts
      .subarray(first, first + size)
      .sort()
      .entries())
      schedule.file(operator, first + at, probe(first + at, attempt));
    schedule.admit(operator, attempts[first + size - 1] ?? 0);
  }

  const recent: (Turn | null)[] = Array(SPACING_STEPS).fill(null);
  const turnOf = (step: number): Turn | null => (step < 0 ? null : (recent[step % SPACING_STEPS] ?? null));
  const slots: Record<Lane, number> = { changed: 0, late: 0, due: 0, backlog: 0, large: 0, new: 0 };
  const slotsOf = (lane: Lane): number => slots[lane];
  let [probes, longestWaitMs] = [0, 0];
  for (let step = 0; step * STEP_MS < end; step++) {
    const now = step * STEP_MS;
    const [ended, spaced] = [turnOf(step - CONCURRENCY), turnOf(step - SPACING_STEPS)];
    if (ended) slots[ended.lane]--;
    if (ended && !operators[ended.operator]?.hasOneHost)
      schedule.admit(ended.operator, now - CONCURRENCY * STEP_MS);
    if (spaced && operators[spaced.operator]?.hasOneHost)
      schedule.admit(spaced.operator, now - SPACING_STEPS * STEP_MS);
    const turn = schedule.take(now, slotsOf);
    recent[step % SPACING_STEPS] = turn;
    if (!turn) continue;
    slots[turn.lane]++;
    probes++;
    longestWaitMs = Math.max(longestWaitMs, now - (attempts[turn.endpoint] ?? 0));
    attempts[turn.endpoint] = now;
    schedule.file(turn.operator, turn.endpoint, probe(turn.endpoint, now));
  }

  for (const [endpoint, attempt] of attempts.entries()) {
    longestWaitMs = Math.max(longestWaitMs, end - attempt);
    probe(endpoint, FOLLOWED.to, Number.POSITIVE_INFINITY);
  }
  const meanWaitMs = (chances.length * end) / probes;
  return {
    delaysMs: Float64Array.from(delays, (ms) =>
      ms > end - FOLLOWED.to ? Number.POSITIVE_INFINITY : ms,
    ).sort(),
    horizonMs: end - FOLLOWED.to,
    meanWaitMs,
    longestWaitMs,
  };
}
