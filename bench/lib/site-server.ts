import { pause } from "@mcp-trust/core";
import { freePort } from "@mcp-trust/testkit/server";
import { COMMAND, start, type Usage } from "./measure.ts";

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
  while (!(await fetch(site).catch(() => null))?.ok) await pause(200);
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
