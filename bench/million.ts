// The site on Postgres at 1,000,000 endpoints, or at ENDPOINTS. A kind's first request is shown apart.
import { loadavg } from "node:os";
import { SECOND } from "@mcp-trust/core";
import { freePort } from "@mcp-trust/testkit/server";
import { startPostgres } from "@mcp-trust/testkit/services";
import { atMost, COMMAND, used } from "./lib/measure.ts";
import { seed } from "./lib/site-seed.ts";
import { launch, timed, timeVisits } from "./lib/site-server.ts";
import { GROWING, visitsAt } from "./lib/site-visits.ts";
import { exportMemory, indexJsonMemory } from "./lib/whole-index.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = Number(process.env.ENDPOINTS ?? 1_000_000);
/** `slim`, `whole` or `none`. A million endpoints take about 20 GB of disk slim, and 50 GB whole. */
const EXPORT = process.env.EXPORT ?? "slim";
const CRAWLED = 8;

async function pages(env: Record<string, string>): Promise<void> {
  const metricsPort = await freePort();
  const { site, stop } = await launch("serve", { ...env, MCP_TRUST_METRICS_PORT: String(metricsPort) });
  for (const visits of Object.values(visitsAt(ENDPOINTS))) await timeVisits(site, visits);
  await timeVisits(`http://127.0.0.1:${metricsPort}/`, {
    "/metrics": () => "metrics",
    "/readyz": () => "readyz",
  });
  for (const [name, path] of Object.entries(GROWING)) {
    const [first, again] = [await timed(site + path), await timed(site + path)];
    console.log(`     ${name}: ${first.ms.toFixed(0)} ms, and again ${again.ms.toFixed(0)}`);
  }
  atMost("the server of these pages, peak MB", (await stop()).peakMb, 400);
  const { wallMs } = await used([COMMAND, "status"], env);
  console.log(`     status, which counts afresh: ${(wallMs / SECOND).toFixed(1)} s`);
}

const postgres = await startPostgres();
const world = await startWorld({ endpoints: CRAWLED, toolsEach: 10 });
try {
  const env = { ...world.env, DATABASE_URL: postgres.url };
  await used([COMMAND, "crawl"], env);
  const startedAt = performance.now();
  await seed(postgres.url, ENDPOINTS - CRAWLED, { isScheduled: true });
  console.log(
    `     ${ENDPOINTS} endpoints made in ${((performance.now() - startedAt) / SECOND).toFixed(0)} s`,
  );
  await pages(env);
  await indexJsonMemory(env);
  if (EXPORT !== "none") await exportMemory(env, EXPORT === "whole" ? [] : ["--slim"]);
  console.log(`     load average: ${loadavg()[0]?.toFixed(1)}`);
} finally {
  world.close();
  await postgres.close();
}
