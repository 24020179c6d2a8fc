// The site on Postgres, at 100,000 endpoints, or ENDPOINTS, and a tenth of that: pages, polling during a crawl,
// and the export. ONLY=export skips the rest.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { MINUTE, pause, SECOND } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { type Postgres, query, startPostgres } from "@mcp-trust/testkit/services";
import { atMost, COMMAND, median, p95, used } from "./lib/measure.ts";
import { exportTwice, startUpMs } from "./lib/site-export.ts";
import { poll } from "./lib/site-pollers.ts";
import { copyUrl, SEEDED_DOMAIN, seed } from "./lib/site-seed.ts";
import { launch, timed } from "./lib/site-server.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = Number(process.env.ENDPOINTS ?? 100_000);
const CRAWLED = 100;
const SAMPLES = 200;
const POLLING_MS = 75 * SECOND;

interface Index {
  size: number;
  env: Record<string, string> & { DATABASE_URL: string };
}

const TIMED: Record<string, (at: number) => string> = {
  report: (at) => `endpoints/${endpointIdOf(copyUrl(at))}.html`,
  index: () => "",
};
const WEIGHED = [
  "",
  "?q=records",
  "changes/",
  "census/",
  "a2a/",
  "method/",
  `hosts/gateway-1.${SEEDED_DOMAIN}.html`,
];

async function pages(small: Index, large: Index): Promise<void> {
  const [few, many] = [await launch("serve", small.env), await launch("serve", large.env)];
  for (const [name, pathAt] of Object.entries(TIMED)) {
    const [before, after]: [number[], number[]] = [[], []];
    // In turns, so that other load on the machine falls on both alike.
    for (let at = 0; at < SAMPLES; at++) {
      before.push((await timed(few.site + pathAt(at))).ms);
      after.push((await timed(many.site + pathAt(at))).ms);
    }
    const label = `${name}, median ${median(before).toFixed(1)} then ${median(after).toFixed(1)} ms, growth`;
    atMost(label, median(after) / median(before), 2);
    atMost(`${name}, p95 ms`, p95(after), 100);
  }
  const weighed = await Promise.all(WEIGHED.map((path) => timed(many.site + path)));
  atMost("largest page, KB", Math.max(...weighed.map(({ bytes }) => bytes)) / 1000, 150);
  await Promise.all([few.stop(), many.stop()]);
}

async function latencies({ env }: Index, since: Date): Promise<number[]> {
  const rows = await query(
    env.DATABASE_URL,
    `select round ->> 'latencyMs' as ms
     from endpoints join records on endpoint_id = id, json_array_elements(record::json #> '{verdict,rounds}') round
     where probeable and round ->> 'at' >= '${since.toISOString()}' and round ->> 'state' = 'live'`,
  );
  return rows.map(({ ms }) => Number(ms));
}

async function polling(index: Index): Promise<void> {
  const { site, stop } = await launch("run", index.env);
  await pause(7 * SECOND);
  const quietSince = new Date();
  await pause(20 * SECOND);
  const quiet = await latencies(index, quietSince);
  const polledSince = new Date();
  // In a process of their own, since the probed servers answer from this one.
  const args = [fileURLToPath(import.meta.url), `${site}api/index.json`];
  const builds = Number((await promisify(execFile)(process.execPath, args)).stdout);
  const polled = await latencies(index, polledSince);
  await stop();
  // Each probe changes the file, so each build has its own ETag.
  atMost(`builds of index.json in ${POLLING_MS / SECOND} s`, builds, Math.ceil(POLLING_MS / MINUTE));
  console.log(`     ${quiet.length} probes unpolled: median ${median(quiet)} ms, p95 ${p95(quiet)} ms`);
  atMost(`${polled.length} probes polled, ms added to the median`, median(polled) - median(quiet), 5);
  atMost(`${polled.length} probes polled, ms added to the p95`, p95(polled) - p95(quiet), 25);
}

/** Copies have no tool lists to export, so their first export is cheaper than that of crawled endpoints. */
async function exports(small: Index, large: Index, postgres: Postgres): Promise<void> {
  const startUp = await startUpMs({ DATABASE_URL: await postgres.newDatabase() });
  const size = ENDPOINTS / 20;
  const world = await startWorld({ endpoints: size, toolsEach: 10 });
  const env = { ...world.env, DATABASE_URL: await postgres.newDatabase() };
  await used([COMMAND, "crawl"], env).finally(world.close);
  await query(env.DATABASE_URL, "vacuum analyze");
  await exportTwice(`${size} crawled`, env, startUp);
  const before = (await exportTwice(`${small.size} copies`, small.env, startUp)) / small.size;
  const after = (await exportTwice(`${large.size} copies`, large.env, startUp)) / large.size;
  atMost("export, growth of CPU time per endpoint", after / before, 1.2);
}

async function main(): Promise<void> {
  const postgres = await startPostgres();
  const world = await startWorld({ endpoints: CRAWLED, toolsEach: 10 });
  const indexOf = async (size: number): Promise<Index> => {
    const env = { ...world.env, DATABASE_URL: await postgres.newDatabase() };
    await used([COMMAND, "crawl"], env);
    await seed(env.DATABASE_URL, size - CRAWLED);
    return { size, env };
  };
  try {
    const [small, large] = [await indexOf(ENDPOINTS / 10), await indexOf(ENDPOINTS)];
    if (process.env.ONLY !== "export") {
      await pages(small, large);
      await polling(large);
    }
    await exports(small, large, postgres);
  } finally {
    world.close();
    await postgres.close();
  }
}

const [, , polledUrl] = process.argv;
if (polledUrl) console.log(await poll(polledUrl, POLLING_MS));
else await main();
