// The memory of what reads every endpoint.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { SECOND } from "@mcp-trust/core";
import { atMost, COMMAND, scratchFolder, used } from "./measure.ts";
import { launch } from "./site-server.ts";

const MOST_MB = 400;
const READERS = 8;

async function download(url: string, encoding: string): Promise<number> {
  const asked = get(url, { headers: { "accept-encoding": encoding } });
  const [response] = (await once(asked, "response")) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`${url} gave ${response.statusCode}`);
  let bytes = 0;
  for await (const chunk of response) bytes += chunk.length;
  return bytes / 1e6;
}

export async function indexJsonMemory(env: Record<string, string>): Promise<void> {
  const { site, stop } = await launch("serve", env);
  const startedAt = performance.now();
  const encodings = Array.from({ length: READERS }, (_, n) => (n === 0 ? "identity" : "gzip"));
  const [plain, zipped] = await Promise.all(encodings.map((one) => download(`${site}api/index.json`, one)));
  const seconds = ((performance.now() - startedAt) / SECOND).toFixed(1);
  console.log(
    `     index.json: ${plain?.toFixed(0)} MB, ${zipped?.toFixed(0)} gzipped, built and sent in ${seconds} s`,
  );
  atMost(`serving index.json to ${READERS} readers, peak MB`, (await stop()).peakMb, MOST_MB);
}

export async function exportMemory(env: Record<string, string>, flags: string[]): Promise<void> {
  const folder = join(scratchFolder(), "site");
  const { wallMs, peakMb } = await used([COMMAND, "export", folder, ...flags], env);
  atMost(`${["export", ...flags].join(" ")}, ${(wallMs / SECOND).toFixed(0)} s, peak MB`, peakMb, MOST_MB);
  rmSync(folder, { recursive: true });
}
