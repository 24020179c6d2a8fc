import { operatorOf, PROBES_PER_OPERATOR } from "@mcp-trust/core/operator";
import type { PinStore } from "@mcp-trust/engine/pins-file";
import pLimit from "p-limit";
import { type CounterTransaction, type Counts, type Ledger, MAX_PINS } from "./ledger.ts";

/** For one process with no index: nothing is known to be listed, or to have opted out. */
export function memoryLedger(pins: PinStore = new Map(), sharedSuffixes: string[] = []): Ledger {
  const ends = new Map<string, { count: number; endsAt: number }>();
  const oneAtATime = pLimit(1);
  const counters: CounterTransaction = {
    async read(keys) {
      const counts: Counts = new Map();
      for (const [key, { count, endsAt }] of ends) {
        if (endsAt <= Date.now()) ends.delete(key);
        else if (keys.includes(key)) counts.set(key, { count, leftMs: endsAt - Date.now() });
      }
      return counts;
    },
    async write(counts) {
      for (const [key, { count, leftMs }] of counts) ends.set(key, { count, endsAt: Date.now() + leftMs });
    },
    crawlerWaitMs: async () => 0,
    async operatorLoad(host) {
      const operator = operatorOf(host, sharedSuffixes);
      const places = Array.from(
        { length: PROBES_PER_OPERATOR },
        (_, place) => `operator:${place}:${operator}`,
      );
      return { places, crawlerProbes: 0, pauseMs: 0 };
    },
    holdCrawler: async () => {},
  };
  const registry = { listed: null, names: [], differs_by: null, listed_by_operator: false };
  return {
    known: async () => ({ listed: { registry, findings: [], declaresMalware: false } }),
    toolsOf: async () => undefined,
    isOffLimits: async () => false,
    isOptedOut: async () => false,
    addOne: (key, windowMs) =>
      oneAtATime(async () => {
        const { count, leftMs } = (await counters.read([key])).get(key) ?? { count: 0, leftMs: windowMs };
        const next = { count: count + 1, leftMs };
        await counters.write(new Map([[key, next]]));
        return next;
      }),
    readCounters: (work) => oneAtATime(work, counters),
    withCounters: (work) => oneAtATime(work, counters),
    async repin(key, follow) {
      const known = pins.get(key) ?? null;
      if (!known && pins.size >= MAX_PINS) return null;
      const step = follow(known);
      pins.set(key, step.pin);
      return step;
    },
  };
}
