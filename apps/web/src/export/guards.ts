import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { asObject, codeOf, MINUTE, pause, SECOND, tryParseJson, UserError } from "@mcp-trust/core";
import { readCheckpoint } from "@mcp-trust/log";
import { type Database, readState, tally } from "@mcp-trust/store";
import { rootAt, signedLog } from "@mcp-trust/store/log";
import { readIfThere } from "./folder.ts";
import { ledgerEntries } from "./ledger.ts";

const LOCK = ".mcp-trust-lock";
/** An export renews its lock every second. One that was killed stops doing so. */
const LOCK_LIFETIME_MS = 15 * SECOND;
const LOCK_PATIENCE_MS = 2 * MINUTE;

/** Runs `work` once no other export is writing to the folder. Its signal aborts if another takes the lock. */
export async function whileLocked<Result>(
  root: string,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  // Loaded late, since it adds signal handlers that a server should not have.
  const { lock } = await import("proper-lockfile");
  mkdirSync(root, { recursive: true });
  const lost = new AbortController();
  const options = {
    lockfilePath: join(root, LOCK),
    stale: LOCK_LIFETIME_MS,
    update: SECOND,
    onCompromised: () => lost.abort(new UserError(`another export took over ${root}`)),
  };
  for (const giveUpAt = Date.now() + LOCK_PATIENCE_MS; Date.now() < giveUpAt; await pause(200, signal)) {
    signal?.throwIfAborted();
    const release = await lock(root, options).catch((error: unknown) => {
      if (codeOf(error) !== "ELOCKED") throw error;
    });
    if (!release) continue;
    try {
      return await work(AbortSignal.any(signal ? [signal, lost.signal] : [lost.signal]));
    } finally {
      if (!lost.signal.aborted) await release();
    }
  }
  throw new UserError(`another export is still writing to ${root}: try again when it has ended`);
}

async function holdsReports(root: string): Promise<boolean> {
  for await (const entries of ledgerEntries(root))
    if (entries.some(({ path }) => /^(?:api\/)?endpoints\//.test(path))) return true;
  return false;
}

/**
 * A mistyped or lost database opens as a new, empty index. One that has emptied by itself, as
 * when its only host opts out, still has the epoch that its export shows.
 */
export async function refuseToEmptyAnother(db: Database, root: string): Promise<void> {
  if ((await tally(db)).endpoints > 0) return;
  if (!(await holdsReports(root))) return;
  const published = asObject(tryParseJson(readIfThere(root, "api/drift.json")?.toString() ?? ""));
  if (published.epoch === (await readState(db, "epoch"))) return;
  throw new UserError(
    `this index is empty, and ${root} holds the export of another, so nothing was changed. ` +
      "Check --data-dir or DATABASE_URL, or give --force to replace that export",
  );
}

/** A database that lost its last writes, or a copy of one, would publish a second history under one origin. */
export async function refuseToFork(db: Database, root: string): Promise<void> {
  const published = readCheckpoint(readIfThere(root, "log/checkpoint")?.toString() ?? "");
  const log = await signedLog(db);
  if (!log || published?.origin !== log.origin) return;
  if (published.size <= log.size && (await rootAt(db, published.size)) === published.root) return;
  throw new UserError(
    `this index's log does not extend the checkpoint in ${root}, so nothing was changed. ` +
      "Export from the index that wrote it, or start a new log by backup and restore",
  );
}
