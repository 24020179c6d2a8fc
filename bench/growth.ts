// How the database grows with unchanged rounds, on Postgres, and what that comes to in a year.
import { query, startPostgres } from "@mcp-trust/testkit/services";
import { COMMAND, used } from "./lib/measure.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = 400;
const postgres = await startPostgres();
const url = await postgres.newDatabase();
const world = await startWorld({ endpoints: ENDPOINTS, toolsEach: 5 });
const env = { ...world.env, DATABASE_URL: url, MCP_TRUST_INTERVAL: "0s" };

/** Live data only: the space that updates leave behind is reused after each vacuum. */
async function bytesEach(): Promise<number> {
  await query(url, "vacuum full");
  const [row] = await query(
    url,
    "select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables",
  );
  return Number(row?.bytes) / ENDPOINTS;
}

async function after(rounds: number): Promise<number> {
  for (let round = 0; round < rounds; round++) await used([COMMAND, "crawl"], env);
  return bytesEach();
}

await used([COMMAND, "status"], env);
const [empty, first, full, later] = [await bytesEach(), await after(1), await after(27), await after(4)];
await query(
  url,
  "insert into daily_totals select endpoint_id, day - n, 4, 0, 0, 900, 100 from daily_totals, generate_series(1, 364) n on conflict do nothing",
);
const year = await bytesEach();
const bytes = (value: number): string => `${Math.round(value).toLocaleString("en-US")} bytes`;
console.log(`For each endpoint with 5 tools: ${bytes(first - empty)} at first sight,`);
console.log(
  `${bytes((full - first) / 27)} a round up to the 28th, ${bytes((later - full) / 4)} a round after it,`,
);
console.log(`${bytes((year - later) / 364)} a day in totals.`);
console.log(
  `100,000 endpoints after a year, without events: ${(((year - empty) * 100_000) / 1e9).toFixed(1)} GB`,
);
world.close();
await postgres.close();
