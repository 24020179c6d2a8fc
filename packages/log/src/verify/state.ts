import { z } from "zod";

const position = z.int().nonnegative();
/** Runs of entries, each as its first and its last. */
const ranges = z.array(z.tuple([position, position]));
export type Ranges = z.infer<typeof ranges>;

/** What is kept of a file, so that it need not be read again until it changes. */
const pageSummary = z.object({
  /** Null if it must be read again, as when some of it was pending. */
  tag: z.string().nullable(),
  /** Set while the page can still grow: it knows of no entry from this one on. */
  logSize: position.optional(),
  older: z.string().nullable(),
  /** Its entries, by the feed that should carry them. */
  entries: z.record(z.string(), ranges),
  /** Of a page that can still grow, a short digest of each item that was proven. */
  proven: z.array(z.string()),
});
export type PageSummary = z.infer<typeof pageSummary>;

export const logStateShape = z.object({
  key: z.string(),
  /** The last checkpoint with its signature, which is the evidence should the log ever contradict it. */
  checkpoint: z.string(),
  /** The lowest and highest id among the events that were logged as they happened. */
  eventIds: z.tuple([z.int(), z.int()]).nullable(),
  erased: ranges,
  pages: z.record(z.string(), pageSummary),
});
export type LogState = z.infer<typeof logStateShape>;

export function rangesOf(positions: number[]): Ranges {
  const runs: Ranges = [];
  for (const at of positions.toSorted((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last && at <= last[1] + 1) last[1] = at;
    else runs.push([at, at]);
  }
  return runs;
}

/** A byte for each entry below `size`, which is 1 for those in the ranges. */
export function marksOf(runs: Ranges, size: number): Uint8Array {
  const marks = new Uint8Array(size);
  for (const [first, last] of runs) marks.fill(1, first, last + 1);
  return marks;
}
