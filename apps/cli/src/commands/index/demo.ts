import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pause } from "@mcp-trust/core";
import { type Database, eventIds, tally } from "@mcp-trust/store";
import { listen } from "@mcp-trust/web";
import { readSettings, type Settings } from "../../command-line/settings.ts";
import { DOMAIN, startDemoWorld } from "../../demo/world.ts";
import { run } from "./services.ts";

async function usualPortOrAny({ bind, port, given }: Settings): Promise<number> {
  if (given.has("port")) return port;
  const trial = await listen(bind, port, "--port").catch(() => null);
  trial?.close();
  return trial ? port : 0;
}

async function announce(url: string, db: Database, signal: AbortSignal): Promise<void> {
  const hasSomethingToShow = async (): Promise<boolean> =>
    (await eventIds(db, { severities: ["review"] }, "newest", 1)).length > 0 &&
    !(await tally(db)).byState.pending;
  while (!signal.aborted && !(await hasSomethingToShow())) await pause(200, signal);
  if (!signal.aborted)
    console.log(`The demo is ready, and one server has turned hostile:\n\n  ${url}\n\nCtrl-C stops it.`);
}

/** The real index, on invented loopback servers and a throwaway database. */
export async function demo(given: Settings): Promise<void> {
  console.error("Starting invented servers and a throwaway database. This takes some seconds.");
  const world = await startDemoWorld();
  const dataDir = mkdtempSync(join(tmpdir(), "mcp-trust-demo-"));
  const flags = {
    "data-dir": dataDir,
    registry: world.registryUrl,
    "only-net": "127.0.0.1/32",
    "shared-suffix": DOMAIN,
    interval: "4s",
    "host-spacing": "100ms",
    timeout: "3s",
    bind: given.bind,
    port: String(await usualPortOrAny(given)),
    "log-level": given.given.has("logLevel") ? given.logLevel : "warn",
  };
  try {
    // No variable is read: the demo must never write into a real index.
    const settings = readSettings(new Map(Object.entries(flags)), {});
    const onReady = (url: string, db: Database, signal: AbortSignal) =>
      announce(url, db, signal).catch(() => {});
    await run(settings, { scheduler: true, worker: true, web: true }, { trust: world.trust, onReady });
  } finally {
    world.close();
    rmSync(dataDir, { recursive: true, force: true });
  }
}
