import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { pause, UsageError } from "@mcp-trust/core";
import { proxyFrom } from "@mcp-trust/egress";
import { pinsFile } from "@mcp-trust/engine/pins-file";
import { memoryLedger, type Preflight } from "@mcp-trust/preflight";
import { preflightServer } from "@mcp-trust/preflight/mcp-server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Settings } from "../../command-line/settings.ts";
import { preflightFor } from "../../wiring/preflight.ts";
import { stopSignal, whenStopped } from "../../wiring/stop-signal.ts";
import { readPins } from "../checker/pinned-targets.ts";

const SETTLE_MS = 100;

async function serve(preflight: Preflight, hasPolicy: boolean): Promise<void> {
  const inFlight = new Set<Promise<unknown>>();
  // The SDK drops the calls in flight when its input ends, which would leave `echo … | mcp-trust mcp` unanswered.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  const server = () =>
    preflightServer(async (question) => {
      const asked = preflight.ask(question, { caller: "stdio" });
      inFlight.add(asked);
      return (await asked.finally(() => inFlight.delete(asked))).answer;
    }, hasPolicy);
  const served = serveStdio(server, { transport: new StdioServerTransport(input, process.stdout) });
  await Promise.race([once(process.stdin, "end"), whenStopped(stopSignal())]);
  await pause(SETTLE_MS);
  await Promise.allSettled(inFlight);
  await pause(SETTLE_MS);
  await served.close();
}

/** A client starts this in any folder, so it uses an index only when told of one, and never makes one. */
export async function mcp(settings: Settings, flags: { pins?: string; policy?: string }): Promise<void> {
  const { pins, policy: lockPath } = flags;
  const hasPolicy = lockPath !== undefined;
  // Once now, so that a wrong path stops the start and not the first question.
  if (hasPolicy) readPins(lockPath);
  const policy = hasPolicy ? () => readPins(lockPath).servers : undefined;
  const { databaseUrl, dataDir, given } = settings;
  if (!databaseUrl && !(given.has("dataDir") && existsSync(join(dataDir, "db")))) {
    const ledger = memoryLedger(pins === undefined ? undefined : pinsFile(pins), settings.sharedSuffixes);
    // With no index it is a checker on its user's machine, so it takes their proxy.
    const network = { proxy: proxyFrom(process.env) };
    return serve(
      preflightFor(settings, ledger, async () => settings, network, policy),
      hasPolicy,
    );
  }
  if (pins !== undefined)
    throw new UsageError("--pins is for use with no index; an index keeps the pins itself");
  const { indexLedger } = await import("@mcp-trust/preflight/index-ledger");
  const { currentOperation, withDatabase } = await import("../../wiring/crawler.ts");
  await withDatabase(settings, (db) => {
    const operation = (): ReturnType<typeof currentOperation> => currentOperation(db, settings);
    return serve(preflightFor(settings, indexLedger(db, operation), operation, {}, policy), hasPolicy);
  });
}
