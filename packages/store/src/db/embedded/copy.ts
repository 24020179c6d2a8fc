// The embedded database has one session, so a long transaction stops everyone. Long work is done on a copy.
import { cp, mkdir, rm, statfs } from "node:fs/promises";
import { basename, join } from "node:path";
import { codeOf } from "@mcp-trust/core";
import type { Database, Queries } from "../database.ts";
import { openDatabase } from "../open.ts";
import { tryLock } from "./lock.ts";

const TRIES = 3;
const WRITE_AHEAD_LOG = "pg_wal";

/** Left free beside the copy, so that the copy never fills the disk under the index. */
const SPARE_BYTES = 500_000_000;

async function hasRoom(db: Queries, folder: string): Promise<boolean> {
  const [size] = await db.prepared("select pg_database_size(current_database()) as bytes");
  const { bavail, bsize } = await statfs(folder);
  return bavail * bsize > Number(size?.bytes) + SPARE_BYTES;
}

async function lastCheckpoint(db: Queries): Promise<unknown> {
  const [row] = await db.prepared("select checkpoint_lsn from pg_control_checkpoint()");
  return row?.checkpoint_lsn;
}

/**
 * Files copied between two checkpoints are what a power cut might leave, and Postgres mends those
 * from its write-ahead log. So only that log, which is small, is copied while the others wait.
 * False when a checkpoint came in between, or a file went.
 */
async function copyFiles(db: Database, from: string, to: string, signal?: AbortSignal): Promise<boolean> {
  const filter = (path: string): boolean => {
    signal?.throwIfAborted();
    return basename(path) !== WRITE_AHEAD_LOG;
  };
  await rm(to, { recursive: true, force: true });
  const checkpoint = await lastCheckpoint(db);
  try {
    await cp(from, to, { recursive: true, dereference: true, filter });
  } catch (error) {
    if (codeOf(error) === "ENOENT") return false;
    throw error;
  }
  return db.snapshot(async (tx) => {
    if ((await lastCheckpoint(tx)) !== checkpoint) return false;
    await cp(join(from, WRITE_AHEAD_LOG), join(to, WRITE_AHEAD_LOG), { recursive: true, dereference: true });
    return true;
  });
}

/**
 * Gives `work` a copy of the embedded database `db`, as it was at one moment. False, with nothing
 * done, when the disk has no room for one, another process has one, or the files did not hold still.
 */
export async function withCopy(
  db: Database,
  dataDir: string,
  work: (copy: Database) => Promise<void>,
  signal?: AbortSignal,
): Promise<boolean> {
  const folder = join(dataDir, "copy");
  const copyDir = join(folder, "data");
  const removeCopy = (): Promise<void> => rm(copyDir, { recursive: true, force: true });
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const lock = await tryLock(folder);
  if (!lock) return false;
  lock.server.on("connection", (contender) => contender.destroy());
  try {
    // A process that was killed leaves its copy.
    await removeCopy();
    if (!(await hasRoom(db, folder))) return false;
    for (let tried = 0; tried < TRIES; tried++) {
      if (!(await copyFiles(db, join(dataDir, "db"), join(copyDir, "db"), signal))) continue;
      const copy = await openDatabase({ databaseUrl: null, dataDir: copyDir });
      await work(copy).finally(() => copy.close());
      return true;
    }
    return false;
  } finally {
    await removeCopy().finally(lock.release);
  }
}
