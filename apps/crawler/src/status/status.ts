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
  probesInLastHour,
  type RoundCost,
  readState,
  roundCost,
  type Tally,
  tally,
  WorkChooser,
} from "@mcp-trust/store";
import { type OptOutStanding, optOutStanding } from "@mcp-trust/store/optout";
import { optOutCount } from "@mcp-trust/store/site";

export interface Status extends Tally, Omit<Backlog, "attempted">, RoundCost {
  /** False in a database where nothing has been crawled or restored, such as a mistyped one. */
  hasIndex: boolean;
  intervalMs: number;
  sampleOnly: boolean;
  /** By how much a round outlasts the interval. Zero while every endpoint fits. */
  stretchMs: number;
  probesInLastHour: Tally["byState"];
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

/** What `status` prints and `/metrics` serves. */
export async function statusOf(db: Database, operation: Operation, redisUrl: string | null): Promise<Status> {
  const pace = { ...operation, asOf: null };
  const { attempted: _, ...due } = await backlog(db, pace);
  const cost = await roundCost(db, pace);
  const imported = await readState(db, "import");
  const totals = await tally(db);
  return {
    hasIndex: totals.endpoints > 0 || imported !== null || (await readState(db, "operation")) !== null,
    ...totals,
    ...due,
    ...cost,
    intervalMs: operation.intervalMs,
    sampleOnly: operation.sampleOnly,
    stretchMs: Math.max(0, (cost.projectedMs ?? 0) - operation.intervalMs),
    probesInLastHour: await probesInLastHour(db),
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
