// 25 rounds of the embedded index on a list of 2 MB, whose 2,000 tools all get new names in each round.
import { randomBytes } from "node:crypto";
import { pause } from "@mcp-trust/core";
import { openDatabase } from "@mcp-trust/store";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { freePort, serve } from "@mcp-trust/testkit/server";
import { atMost, COMMAND, scratchFolder, start } from "./lib/measure.ts";

const ROUNDS = 25;

let [round, answer] = [0, plainMcp({ tools: [] })];
const server = await serve(
  (call) => {
    if (call.method === "initialize") {
      round++;
      // Random, so that the database cannot compress them.
      const tools = Array.from({ length: 2000 }, () =>
        tool(randomBytes(60).toString("hex"), `Finds ${randomBytes(400).toString("hex")}.`),
      );
      answer = plainMcp({ tools });
    }
    answer(call);
  },
  { keepsLog: false },
);
const registry = await serve(registryOf([entry("localhost.bench/s", [server.url("/mcp", "a.localhost")])]));
const [dataDir, port] = [scratchFolder(), await freePort()];
const index = start([COMMAND, "run"], {
  MCP_TRUST_DATA_DIR: dataDir,
  MCP_TRUST_REGISTRY: registry.url("", "127.0.0.1"),
  MCP_TRUST_ONLY_NET: "127.0.0.1/32",
  MCP_TRUST_INTERVAL: "100ms",
  MCP_TRUST_HOST_SPACING: "5ms",
  MCP_TRUST_PORT: String(port),
  MCP_TRUST_LOG_LEVEL: "error",
});

while (round < 1) await pause(100);
const db = await openDatabase({ databaseUrl: null, dataDir });
const megabytes: number[] = [];
for (let ended = 1; ended <= ROUNDS; ended++) {
  while (round <= ended) await pause(100);
  const [row] = await db.prepared(
    "select sum(pg_total_relation_size(relid)) / 1e6 as mb from pg_stat_user_tables",
  );
  megabytes.push(Number(row?.mb));
  console.log(`round ${ended}: tables ${Math.round(Number(row?.mb))} MB`);
}
const text = (path: string): Promise<string> =>
  fetch(`http://127.0.0.1:${port}/trust/${path}`).then((response) => response.text());
const events: { id: number }[] = JSON.parse(await text("api/drift.json")).events;
const page = await text(`events/${events[0]?.id}.html`);
await db.close();
index.process.kill();
await index.usage;
server.close();
registry.close();

if (events.length < ROUNDS - 1) throw new Error(`only ${events.length} rounds raised an event`);
const peak = (from: number, to: number): number => Math.max(...megabytes.slice(from, to));
atMost("Tables in the last five rounds against the five before", peak(20, 25) / peak(15, 20), 1.15);
atMost(
  "KB of the largest event in drift.json",
  Math.max(...events.map((event) => JSON.stringify(event).length)) / 1000,
  32,
);
atMost("KB of an event's page", page.length / 1000, 250);
