import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

process.setMaxListeners(0);

export const COMMAND = "dist/mcp-trust.js";

export interface Usage {
  wallMs: number;
  cpuMs: number;
  peakMb: number;
}

export function child(name: string): string {
  return fileURLToPath(new URL(`${name}.js`, import.meta.url));
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "mcp-trust-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function start(
  args: string[],
  env: Record<string, string>,
): { process: ChildProcess; usage: Promise<Usage> } {
  const startedAt = performance.now();
  const started = spawn(process.execPath, ["--import", child("usage"), ...args], {
    env: { PATH: process.env.PATH, MCP_TRUST_LOG_LEVEL: "warn", ...env },
    stdio: ["ignore", "ignore", "inherit", "pipe"],
  });
  process.on("exit", () => started.kill("SIGKILL"));
  const usage = Promise.all([text(started.stdio[3] as Readable), once(started, "exit")]).then(
    ([report, [code]]) => {
      if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}`);
      return { wallMs: performance.now() - startedAt, ...JSON.parse(report) };
    },
  );
  return { process: started, usage };
}

export function used(args: string[], env: Record<string, string>): Promise<Usage> {
  return start(args, env).usage;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export function p95(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)] ?? Number.NaN;
}

/** Prints a figure beside its target, and fails the run when it is over. */
export function atMost(label: string, value: number, limit: number): void {
  console.log(`${value <= limit ? "ok  " : "OVER"} ${label}: ${Number(value.toFixed(2))} (at most ${limit})`);
  if (!(value <= limit)) process.exitCode = 1;
}
