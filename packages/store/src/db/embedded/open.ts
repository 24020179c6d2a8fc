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

/** An owner that is done waits for its guests' connections, so an idle guest lets go of its own. */
const GUEST_IDLE_MS = SECOND;

export function dataDirError(dataDir: string, problem: string): UserError {
  return new UserError(`the data directory ${resolve(dataDir)} cannot be used: ${problem}`);
}

/** `pathFor` gives the socket to connect to. PG* variables must not redirect or encrypt the connection. */
function configFor(pathFor: (socket: Socket) => Promise<string>): pg.ClientConfig {
  const stream = (): Socket => {
    const socket = new Socket();
    const connect = socket.connect.bind(socket);
    socket.connect = () => {
      pathFor(socket)
        .then((path) => viaShortPath(path, (short) => connect(short)))
        .catch((error: Error) => socket.destroy(error));
      return socket;
    };
    return socket;
  };
  return { stream, user: "postgres", ssl: false };
}

/** A connection that keeps the owner from leaving. Null if it was just leaving. */
async function visit(socketPath: string): Promise<pg.Client | null> {
  const client = new pg.Client(configFor(async () => socketPath)).on("error", () => {});
  try {
    await client.connect();
    await client.query("select 1");
    return client;
  } catch {
    return null;
  }
}

/** Each new connection goes to the process that runs the database. When none does, this one starts to. */
class Embedded implements Backing {
  readonly pool: pg.Pool;
  readonly hasOneSession = true;
  readonly failure: Promise<never>;
  readonly #dataDir: string;
  readonly #exclusive: boolean;
  readonly #failed = new AbortController();
  #own: { thread: Worker; socketPath: string; exited: Promise<unknown> } | null = null;

  constructor(dataDir: string, exclusive: boolean) {
    this.#dataDir = dataDir;
    this.#exclusive = exclusive;
    const { signal } = this.#failed;
    this.failure = once(signal, "abort").then(() => Promise.reject(signal.reason));
    this.failure.catch(() => {});
    // One connection: the database has one session.
    const config = configFor((socket) => this.#pathFor(socket));
    this.pool = new pg.Pool({ ...config, max: 1, pipeline: true, idleTimeoutMillis: GUEST_IDLE_MS });
  }

  get isOwner(): boolean {
    return this.#own !== null;
  }

  #fail(problem: string): void {
    this.#failed.abort(dataDirError(this.#dataDir, problem));
  }

  /** Leaves `#own` null if another process was quicker, or the database failed. */
  async #start(): Promise<void> {
    const workerData = this.#dataDir;
    const thread = new Worker(packageFile("dist/database-thread.js"), { workerData, execArgv: [] });
    const exited = new Promise((done) => thread.once("exit", done));
    thread.on("error", (error) => this.#fail(messageOf(error)));
    thread.on("message", (report: ThreadReport) => {
      if (report !== "contested" && "problem" in report) this.#fail(report.problem);
    });
    const [report] = (await once(thread, "message")) as [ThreadReport];
    if (report === "contested" || "problem" in report) await thread.terminate();
    else this.#own = { thread, socketPath: report.socketPath, exited };
  }

  async #pathFor(socket: Socket): Promise<string> {
    const giveUpAt = Date.now() + (this.#exclusive ? LOCK_PATIENCE_MS : 30 * SECOND);
    try {
      while (!this.#own && !this.#failed.signal.aborted) {
        const holder = await findHolder(this.#dataDir);
        const visitor = holder !== null && !this.#exclusive && (await visit(holder));
        if (visitor) {
          const leave = (): void => void visitor.end();
          socket.once("data", leave).once("close", leave);
          return holder;
        }
        if (holder === null) await this.#start();
        if (this.#own) break;
        if (Date.now() > giveUpAt) this.#failed.abort(lockedError(this.#dataDir));
        await pause(50 + Math.random() * 200, this.#failed.signal);
      }
    } catch (error) {
      this.#fail(messageOf(error));
    }
    if (!this.#own || this.#failed.signal.aborted) throw this.#failed.signal.reason;
    // An owner has nobody to make way for, and keeps its connection with its prepared statements.
    this.pool.options.idleTimeoutMillis = 0;
    return this.#own.socketPath;
  }

  async stop(waitForGuestsMs: number): Promise<void> {
    this.#own?.thread.postMessage(waitForGuestsMs);
    await this.#own?.exited;
    this.#failed.signal.throwIfAborted();
  }
}

function lockedError(dataDir: string): UserError {
  return new UserError(
    `the data directory ${dataDir} is locked by another mcp-trust process: stop it, or set --data-dir`,
  );
}

/** Runs the embedded database, or joins the process that does and takes over when that one leaves. */
export function openEmbedded(folder: string, exclusive: boolean): Backing {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw dataDirError(folder, messageOf(error));
  }
  return new Embedded(resolve(folder), exclusive);
}
