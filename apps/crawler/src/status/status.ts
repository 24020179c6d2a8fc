import {
  type Backlog,
  backlog,
  type ClockState,
  type Database,
  type HeldRemovals,
  heldRemovals,
  type ImportState,
  type Operation,
  type Outage,
  ongoingOutages,
  type Pace,
  probesInFlight,
  probesInLastHour,
  type Queries,
  type RoundCost,
  readState,
  roundCost,
  type Tally,
  tally,
  type Waits,
  WorkChooser,
} from "@mcp-trust/store";
import { type OptOutStanding, optOutStanding } from "@mcp-trust/store/optout";
import { optOutCount } from "@mcp-trust/store/site";

/** The figures that take a pass over every endpoint. */
interface Totals extends Tally, Omit<Backlog, "attempted">, RoundCost {
  probesInLastHour: Tally["byState"];
  countedAt: string;
}

export interface Status extends Totals {
  /** False in a database where nothing has been crawled or restored, such as a mistyped one. */
  hasIndex: boolean;
  intervalMs: number;
  sampleOnly: boolean;
  /** By how much a round outlasts the interval. Zero while every endpoint fits. */
  stretchMs: number;
  /** As a scheduler or crawl last measured them. */
  waits: Waits | null;
  inFlight: number;
  lastImport: Omit<ImportState, "scope" | "source"> | null;
  heldRemovals: HeldRemovals;
  /** Whether a probe could start now. An endpoint on a paused host is due, but not ready. */
  isWorkReady: boolean;
  /** Null until a scheduler has run. */
  clock: ClockState | null;
  outages: Outage[];
  /** Excluded or suspended. */
  optedOutHosts: number;
  optOut: OptOutStanding;
  /** Absent without Redis; `depth` is null when it does not answer. */
  queue?: { depth: number | null };
}

async function totalsOf(db: Queries, pace: Pace): Promise<Totals> {
  const countedAt = new Date().toISOString();
  const { attempted: _, ...due } = await backlog(db, pace);
  const [totals, cost] = [await tally(db), await roundCost(db, pace)];
  return { ...totals, ...due, ...cost, probesInLastHour: await probesInLastHour(db), countedAt };
}

/** What `status` prints and `/metrics` serves. `remember` may give totals that were counted earlier. */
export async function statusOf(
  db: Database,
  operation: Operation,
  redisUrl: string | null,
  remember = (_key: string, read: () => Promise<Totals>): Promise<Totals> => read(),
): Promise<Status> {
  const pace = { ...operation, asOf: null };
  const totals = await remember(`totals at ${JSON.stringify(pace)}`, () => totalsOf(db.scans, pace));
  const imported = await readState(db, "import");
  return {
    hasIndex: totals.endpoints > 0 || imported !== null || (await readState(db, "operation")) !== null,
    ...totals,
    inFlight: await probesInFlight(db),
    intervalMs: operation.intervalMs,
    sampleOnly: operation.sampleOnly,
    stretchMs: Math.max(0, (totals.projectedMs ?? 0) - operation.intervalMs),
    waits: await readState(db, "waits"),
    lastImport: imported && {
      startedAt: imported.startedAt,
      wholeStartedAt: imported.wholeStartedAt,
      finishedAt: imported.finishedAt,
      failure: imported.failure,
    },
    heldRemovals: await heldRemovals(db),
    isWorkReady: (await new WorkChooser(db, pace).next(1, [])).length > 0,
    clock: await readState(db, "clock"),
    outages: await ongoingOutages(db),
    optedOutHosts: await optOutCount(db),
    optOut: await optOutStanding(db),
    ...(redisUrl && { queue: { depth: await (await import("../schedule/queue.ts")).queueDepth(redisUrl) } }),
  };
}
