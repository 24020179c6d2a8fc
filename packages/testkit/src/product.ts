import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Json, pause } from "@mcp-trust/core";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
export const COMMAND = join(ROOT, "dist", "mcp-trust.js");

/** Creating a database takes seconds, so tests copy the one that the global setup made for their run. */
export function copyEmptyData(dataDir: string): void {
  if (process.env.EMPTY_DATA_DIR) cpSync(process.env.EMPTY_DATA_DIR, dataDir, { recursive: true });
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  process: ChildProcess;
  done: Promise<Finished>;
  /** The first match in what it has printed, once there is one. */
  printed(pattern: RegExp): Promise<string>;
}

type Env = Record<string, string>;

/** The built command, in a folder of its own, kept to loopback. */
export class Product {
  readonly folder = mkdtempSync(join(tmpdir(), "mcp-trust-test-"));
  readonly dataDir = join(this.folder, "data");
  readonly env: Env;
  readonly #command: string;
  readonly #running = new Set<Running>();

  constructor(env: Env = {}, { hasDataDir = !env.DATABASE_URL, command = COMMAND } = {}) {
    this.#command = command;
    if (hasDataDir) copyEmptyData(this.dataDir);
    this.env = {
      PATH: process.env.PATH ?? "",
      MCP_TRUST_DATA_DIR: this.dataDir,
      MCP_TRUST_ONLY_NET: "127.0.0.1/32",
      MCP_TRUST_REGISTRY: join(this.folder, "no-registry-was-given"),
      MCP_TRUST_HOST_SPACING: "10ms",
      MCP_TRUST_SHARED_SUFFIX: "test.localhost,site.localhost,bench.localhost",
      MCP_TRUST_PORT: "0",
      ...env,
    };
  }

  start(args: string[], env: Env = {}): Running {
    const child = spawn(process.execPath, [this.#command, ...args], {
      cwd: this.folder,
      env: { ...this.env, ...env },
    });
    const output = { stdout: "", stderr: "" };
    let isOver = false;
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        output[stream] += text;
      });
    }
    const running: Running = {
      process: child,
      done: once(child, "close").then(([code]) => {
        isOver = true;
        this.#running.delete(running);
        return { code, ...output };
      }),
      async printed(pattern) {
        for (;;) {
          const found = pattern.exec(output.stdout + output.stderr);
          if (found) return found[1] ?? found[0];
          if (isOver) throw new Error(`it ended without printing ${pattern}: ${output.stderr.slice(-1000)}`);
          await pause(20);
        }
      },
    };
    this.#running.add(running);
    return running;
  }

  run(args: string[], env: Env = {}): Promise<Finished> {
    return this.start(args, env).done;
  }

  /** Gives its standard output, and throws unless it exits with 0. */
  async must(args: string[], env: Env = {}): Promise<string> {
    const { code, stdout, stderr } = await this.run(args, env);
    if (code !== 0) throw new Error(`${args[0]} exited with ${code}: ${stderr.slice(-1000)}`);
    return stdout;
  }

  /** Exports to `site` in its folder, and gives a reader of the JSON files under `api/`. */
  async exported(): Promise<(name: string) => Json> {
    await this.must(["export", "site"]);
    return (name) => JSON.parse(readFileSync(join(this.folder, "site", "api", `${name}.json`), "utf8"));
  }

  readonly close = async (): Promise<void> => {
    for (const running of this.#running) running.process.kill("SIGKILL");
    await Promise.all([...this.#running].map(({ done }) => done));
    rmSync(this.folder, { recursive: true, force: true });
  };
}

/** The site's address, from the log of `run` or `serve`. */
export function siteOf(running: Running): Promise<string> {
  return running.printed(/serving (http:[^"\s]+)/);
}
