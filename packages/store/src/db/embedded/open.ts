import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { Socket } from "node:net";
import { resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf, pause, SECOND, UserError } from "@mcp-trust/core";
import { packageFile } from "@mcp-trust/core/package-file";
import pg from "pg";
import type { Backing } from "../database.ts";
import { findHolder, viaShortPath } from "./lock.ts";
import type { ThreadReport } from "./thread.ts";

/** Long enough for a `status` that holds the directory to finish. */
const LOCK_PATIENCE_MS = 3 * SECOND;

function poolOn(socketPath: string): pg.Pool {
  const stream = (): Socket => {
    const socket = new Socket();
    const connect = socket.connect.bind(socket);
    socket.connect = () => viaShortPath(socketPath, (short) => connect(short));
    return socket;
  };
  // One connection: the database has one session, and PG* variables must not redirect or encrypt it.
  return new pg.Pool({ stream, max: 1, idleTimeoutMillis: 0, user: "postgres", ssl: false });
}

async function own(dataDir: string): Promise<Backing | null> {
  const thread = new Worker(packageFile("dist/database-thread.js"), { workerData: dataDir, execArgv: [] });
  const [report] = (await once(thread, "message")) as [ThreadReport];
  if (report === "contested" || "problem" in report) {
    await thread.terminate();
    if (report === "contested") return null;
    throw new Error(report.problem);
  }
  const stop = async (waitForGuestsMs: number): Promise<void> => {
    thread.postMessage(waitForGuestsMs);
    await once(thread, "exit");
  };
  return { pool: poolOn(report.socketPath), isOwner: true, stop };
}

async function visit(socketPath: string): Promise<Backing | null> {
  const pool = poolOn(socketPath);
  pool.on("error", () => {});
  try {
    await pool.query("select 1");
    return { pool, isOwner: false };
  } catch {
    // Its owner was just leaving.
    await pool.end();
    return null;
  }
}

/** Runs the embedded database, or joins the process that does. */
export async function openEmbedded(folder: string, exclusive: boolean): Promise<Backing> {
  const dataDir = resolve(folder);
  const giveUpAt = Date.now() + (exclusive ? LOCK_PATIENCE_MS : 30 * SECOND);
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    do {
      const holder = await findHolder(dataDir);
      const backing = holder === null ? await own(dataDir) : exclusive ? null : await visit(holder);
      if (backing) return backing;
      await pause(50 + Math.random() * 200);
    } while (Date.now() < giveUpAt);
  } catch (error) {
    throw new UserError(`the data directory ${dataDir} cannot be used: ${messageOf(error)}`);
  }
  throw new UserError(
    `the data directory ${dataDir} is locked by another mcp-trust process: stop it, or set --data-dir`,
  );
}
