// PGlite blocks the thread that it runs on, which would falsify probe latency. This is its own.
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { messageOf, pause } from "@mcp-trust/core";
import { causeOf, explainFault, fatalCauseIn, LOG_PREFIX } from "./faults.ts";
import { tryLock } from "./lock.ts";
import { WireServer } from "./wire-server.ts";

export type ThreadReport = { socketPath: string } | { problem: string } | "contested";

/** The Postgres inside the pinned PGlite. It cannot open another version's directory. */
const POSTGRES_VERSION = "19";

// With no background processes, nothing else keeps the write-ahead log small.
const postgresqlconf = ["max_wal_size=64MB", "min_wal_size=32MB", "default_statistics_target=20"];

const startParams = [...PGlite.defaultStartParams, "-c", LOG_PREFIX];

// By default V8 spends seconds of CPU optimising parts of Postgres that run only while it starts.
setFlagsFromString("--wasm-tiering-budget=1000000000");

/** Ends this thread at once, even from inside Postgres. The system frees the lock. */
function giveUp(problem: string): never {
  parentPort?.postMessage({ problem } satisfies ThreadReport);
  process.exit(1);
}

/** PGlite swallows a crash of Postgres, and then spins for ever. Only the log tells of it in time. */
function onStderr(line: string): boolean {
  const cause = fatalCauseIn(line);
  if (cause !== null) giveUp(explainFault(cause));
  return false;
}

async function start(folder: string): Promise<PGlite> {
  if (!existsSync(folder)) {
    // Built aside, so that a kill during the first start leaves no half-made database.
    const fresh = `${folder}.new`;
    rmSync(fresh, { recursive: true, force: true });
    await PGlite.create(fresh, { postgresqlconf })
      .then((pglite) => pglite.close())
      .catch((error: unknown) => {
        rmSync(fresh, { recursive: true, force: true });
        giveUp(`a database could not be made in it (${causeOf(error)})`);
      });
    renameSync(fresh, folder);
  }
  const found = readFileSync(join(folder, "PG_VERSION"), "utf8").trim();
  if (!/^\d+$/.test(found)) throw new Error("PG_VERSION holds no version");
  if (found !== POSTGRES_VERSION) {
    const age = Number(found) > Number(POSTGRES_VERSION) ? "a newer" : "an older";
    giveUp(`it is from ${age} mcp-trust (Postgres ${found}): back it up with that one, restore with this`);
  }
  return PGlite.create(folder, { postgresqlconf, startParams, onStderr });
}

/** PGlite's other raw calls parse each reply and keep it for ever. This one is done when it returns. */
function execute(pglite: PGlite, request: Uint8Array): Buffer {
  const pieces: Buffer[] = [];
  const onRawData = (bytes: Uint8Array): void => void pieces.push(Buffer.from(bytes));
  void pglite.execProtocolRawStream(request, { syncToFs: false, onRawData });
  return Buffer.concat(pieces);
}

async function serve(dataDir: string): Promise<ThreadReport> {
  const lock = await tryLock(dataDir);
  if (!lock) return "contested";
  const wire = new WireServer();
  lock.server.on("connection", (client) => wire.accept(client));
  const pglite = await start(join(dataDir, "db")).catch((error: unknown) => giveUp(explainFault(error)));
  wire.start((request) => execute(pglite, request));
  parentPort?.once("message", async (waitForGuestsMs: number) => {
    const until = Date.now() + waitForGuestsMs;
    while (wire.clients.size > 0 && Date.now() < until) await pause(10);
    wire.stop();
    lock.server.removeAllListeners("connection").on("connection", (client) => client.destroy());
    await pglite.close();
    lock.release();
    process.exit(0);
  });
  return { socketPath: lock.path };
}

parentPort?.postMessage(await serve(workerData).catch((error: unknown) => giveUp(messageOf(error))));
