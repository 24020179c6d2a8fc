import { pause, SECOND, UserError } from "@mcp-trust/core";
import { type Database, databaseNow, readState, writeState } from "@mcp-trust/store";
import type { Crawler } from "../context.ts";

const LEASE_MS = 30 * SECOND;
const RENEWALS_PER_LEASE = 6;
const WAIT_MS = SECOND;

/** Sets the lease to end in `ms`, if it is free or still `ours`. Gives its new end, which proves it ours. */
function setLease(db: Database, ours: string | null, ms: number): Promise<string | null> {
  return db.write(async (tx) => {
    const [stored, now] = [await readState(tx, "importLease"), Date.parse(await databaseNow(tx))];
    const isTaken = ours === null ? Date.parse(stored ?? "") > now : stored !== ours;
    if (isTaken) return null;
    const end = new Date(now + ms).toISOString();
    await writeState(tx, "importLease", end);
    return end;
  });
}

/**
 * Waits until no other process imports, then runs `work`, with a signal that also aborts if the
 * lease is lost. Two importers, as in a rolling deploy, would together exceed the registry's rate limit.
 */
export async function underImportLease<Result>(
  crawler: Crawler,
  work: (crawler: Crawler) => Promise<Result>,
  leaseMs: number = LEASE_MS,
): Promise<Result> {
  const { db, log, signal } = crawler;
  if (db.isOwner) return work(crawler);
  let ours = await setLease(db, null, leaseMs);
  if (ours === null) log.info("waiting for another process to finish its import");
  while (ours === null) {
    await pause(WAIT_MS, signal);
    signal.throwIfAborted();
    ours = await setLease(db, null, leaseMs);
  }

  const over = new AbortController();
  const stop = (): void => over.abort(signal.reason);
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  const renewing = (async () => {
    while (!over.signal.aborted) {
      // While the database is down nobody else can take the lease either.
      ours = await setLease(db, ours, leaseMs).catch(() => ours);
      if (ours === null) over.abort(new UserError("another process has taken the import over"));
      await pause(leaseMs / RENEWALS_PER_LEASE, over.signal);
    }
  })();
  try {
    return await work({ ...crawler, signal: over.signal });
  } finally {
    signal.removeEventListener("abort", stop);
    over.abort();
    await renewing;
    if (ours !== null) await setLease(db, ours, 0);
  }
}
