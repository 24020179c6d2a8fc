// 200 fast rounds of the embedded index, with a tarpit farm, churning lists and a flapping registry among honest servers.
import { execFileSync } from "node:child_process";
import { type JsonObject, pause, SECOND } from "@mcp-trust/core";
import { PROBES_PER_OPERATOR } from "@mcp-trust/core/operator";
import { heldRemovals, openDatabase } from "@mcp-trust/store";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { type Call, freePort, send, serve } from "@mcp-trust/testkit/server";
import { sql } from "drizzle-orm";
import { atMost, COMMAND, median, scratchFolder, start } from "./lib/measure.ts";
import { toolsFor } from "./lib/world.ts";

const ROUNDS = 200;
const INTERVAL_MS = 800;
const SAMPLE_EVERY = 10;
const STALLED_AFTER_MS = 60 * SECOND;

const hostsOf = (count: number, word: string, domain = "bench.localhost"): string[] =>
  Array.from({ length: count }, (_, n) => `${word}-${n}.${domain}`);
const HONEST = hostsOf(4, "honest");
// Together they fill the 1,000 events of drift.json by round 125.
const CHURNING = hostsOf(8, "churning");
const FARM = hostsOf(150, "tarpit", "farm.bench.localhost");

/** When each probe of a host began. */
const visits = new Map([...HONEST, ...CHURNING].map((host): [string, number[]] => [host, []]));
const tarpit = { open: 0, mostOpen: 0 };

/** A churning server renames every tool in every round. The first one's list passes the cap on history. */
function toolsOf(host: string): JsonObject[] {
  if (HONEST.includes(host)) return toolsFor(host, 5);
  const round = visits.get(host)?.length;
  return Array.from({ length: host === CHURNING[0] ? 60 : 1 }, (_, n) =>
    tool(`find_${round}_${n}`, `Looks up record ${n} of round ${round}. `.repeat(60)),
  );
}

function answer(call: Call): void {
  const host = call.url.hostname;
  if (FARM.includes(host)) {
    tarpit.mostOpen = Math.max(tarpit.mostOpen, ++tarpit.open);
    call.res.on("close", () => tarpit.open--);
    return;
  }
  if (call.method === "initialize") visits.get(host)?.push(performance.now());
  plainMcp({ tools: call.method === "tools/list" ? toolsOf(host) : [] })(call);
}

const sites = await serve(answer, { keepsLog: false });
const rows = [...FARM, ...CHURNING, ...HONEST].map((host, n) =>
  entry(`localhost.bench/s${n}`, [sites.url("/mcp", host)]),
);
// Each walk finds the registry in the next of these states.
const FLAPS = [
  registryOf(rows),
  registryOf(rows.slice(0, rows.length / 10)),
  registryOf([]),
  registryOf(rows),
  (call: Call) => send(call, 503),
];
let walks = 0;
const registry = await serve(
  (call) => {
    if (call.url.pathname.endsWith("/servers") && !call.url.searchParams.has("cursor")) walks++;
    return FLAPS[(walks - 1) % FLAPS.length]?.(call);
  },
  { keepsLog: false },
);

const [dataDir, port] = [scratchFolder(), await freePort()];
const index = start([COMMAND, "run"], {
  MCP_TRUST_DATA_DIR: dataDir,
  MCP_TRUST_REGISTRY: registry.url("", "127.0.0.1"),
  MCP_TRUST_CONTROL_URL: "none",
  MCP_TRUST_ONLY_NET: "127.0.0.1/32",
  MCP_TRUST_SHARED_SUFFIX: "bench.localhost",
  MCP_TRUST_INTERVAL: `${INTERVAL_MS}ms`,
  MCP_TRUST_HOST_SPACING: "5ms",
  MCP_TRUST_TIMEOUT: "3s",
  MCP_TRUST_PORT: String(port),
  MCP_TRUST_LOG_LEVEL: "silent",
});

async function untilRound(round: number): Promise<void> {
  const giveUpAt = performance.now() + STALLED_AFTER_MS + SAMPLE_EVERY * INTERVAL_MS;
  while (HONEST.some((host) => (visits.get(host)?.length ?? 0) < round)) {
    if (performance.now() > giveUpAt) throw new Error(`the honest servers never reached round ${round}`);
    await pause(100);
  }
}

await untilRound(1);
const db = await openDatabase({ databaseUrl: null, dataDir });

async function figure(query: string): Promise<number> {
  return Number((await db.orm.execute(sql.raw(`select (${query}) as n`))).rows[0]?.n);
}

const megabytes = { memory: [] as number[], tables: [] as number[], "drift.json": [] as number[] };
let mostHeld = 0;
for (let round = SAMPLE_EVERY; round <= ROUNDS; round += SAMPLE_EVERY) {
  await untilRound(round);
  const feed = await fetch(`http://127.0.0.1:${port}/trust/api/drift.json`);
  if (!feed.ok) throw new Error(`drift.json answered ${feed.status}`);
  megabytes["drift.json"].push((await feed.arrayBuffer()).byteLength / 1e6);
  megabytes.memory.push(Number(execFileSync("ps", ["-o", "rss=", "-p", String(index.process.pid)])) / 1e3);
  megabytes.tables.push(
    await figure("select sum(pg_total_relation_size(relid)) / 1e6 from pg_stat_user_tables"),
  );
  mostHeld = Math.max(mostHeld, (await heldRemovals(db)).names);
}

const events = await figure("select count(*) from events");
const falseEvents = await figure(
  "select count(*) from events where host like 'honest-%' or kind = 'listing_status'",
);
await db.close();
index.process.kill("SIGTERM");
await index.usage;
sites.close();
registry.close();

const secondsLate = HONEST.flatMap((host) => {
  const times = visits.get(host) ?? [];
  return times.slice(1).map((at, n) => (at - (times[n] ?? at) - INTERVAL_MS) / SECOND);
});
console.log(`${walks} walks of the registry, with up to ${mostHeld} removals held; ${events} events.`);
console.log(
  `An honest server's latest probe came ${Math.max(...secondsLate).toFixed(1)} s after it was due.`,
);
if (mostHeld === 0 || events < 1000)
  throw new Error("the registry or the churning servers never had their effect");
// An idle scheduler looks for due work once a second.
atMost("Median seconds by which an honest server's probe was late", median(secondsLate), 1);
atMost("Events about honest servers, or about a listing's status", falseEvents, 0);
atMost("Requests that the tarpit farm held at once", tarpit.mostOpen, PROBES_PER_OPERATOR);
for (const [what, samples] of Object.entries(megabytes)) {
  const quarter = samples.length / 4;
  const peaks = [0, 1, 2, 3].map((n) => Math.max(...samples.slice(n * quarter, (n + 1) * quarter)));
  const [, , third = 0, last = 0] = peaks;
  const shown = peaks.map((peak) => peak.toFixed(1)).join(", ");
  // Steady growth from nothing would give 1.33.
  atMost(`${what}, peaks of ${shown} MB in each quarter; the last over the third`, last / third, 1.15);
}
