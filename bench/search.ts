// Search on Postgres at 100,000 endpoints. The server keeps an answer for a minute, so no query is asked twice.
import { loadavg } from "node:os";
import { startPostgres } from "@mcp-trust/testkit/services";
import { COMMAND, used } from "./lib/measure.ts";
import { seed } from "./lib/site-seed.ts";
import { launch, timeVisits } from "./lib/site-server.ts";
import { visitsAt } from "./lib/site-visits.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = 100_000;
const CRAWLED = 8;

const postgres = await startPostgres();
const world = await startWorld({ endpoints: CRAWLED, toolsEach: 10 });
try {
  const env = { ...world.env, DATABASE_URL: postgres.url };
  await used([COMMAND, "crawl"], env);
  await seed(postgres.url, ENDPOINTS - CRAWLED, { withHistories: false });
  const { site, stop } = await launch("serve", env);
  await timeVisits(site, visitsAt(ENDPOINTS).searches).finally(stop);
  console.log(`     load average: ${loadavg()[0]?.toFixed(1)}`);
} finally {
  world.close();
  await postgres.close();
}
