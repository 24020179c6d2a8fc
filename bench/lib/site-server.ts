import { pause } from "@mcp-trust/core";
import { freePort } from "@mcp-trust/testkit/server";
import { atMost, COMMAND, median, p95, start, type Usage } from "./measure.ts";
import type { Visits } from "./site-visits.ts";

const SAMPLES = 100;

export interface RunningSite {
  site: string;
  stop(): Promise<Usage>;
}

export async function launch(command: "serve" | "run", env: Record<string, string>): Promise<RunningSite> {
  const port = await freePort();
  const running = start([COMMAND, command], {
    ...env,
    MCP_TRUST_PORT: String(port),
    MCP_TRUST_INTERVAL: "5s",
  });
  const site = `http://127.0.0.1:${port}/trust/`;
  while (!(await fetch(new URL("/readyz", site)).catch(() => null))?.ok) await pause(200);
  const stop = (): Promise<Usage> => {
    running.process.kill();
    return running.usage;
  };
  return { site, stop };
}

export async function timed(url: string): Promise<{ ms: number; bytes: number }> {
  const startedAt = performance.now();
  const response = await fetch(url);
  const body = await response.text();
  if (!response.ok || body.includes("No endpoint matches")) throw new Error(`${url} gave nothing`);
  return { ms: performance.now() - startedAt, bytes: Buffer.byteLength(body) };
}

/** Prints each kind's times. The first request may have to read the whole index, so it is also shown apart. */
export async function timeVisits(site: string, visits: Visits): Promise<void> {
  for (const [name, pathAt] of Object.entries(visits)) {
    const times: number[] = [];
    for (let at = 0; at < SAMPLES; at++) times.push((await timed(site + pathAt(at))).ms);
    const [first, middle, longest] = [times[0], median(times), Math.max(...times)].map((ms) =>
      ms?.toFixed(0),
    );
    atMost(`${name}: first ${first} ms, longest ${longest}, median ${middle}, p95`, p95(times), 100);
  }
}
