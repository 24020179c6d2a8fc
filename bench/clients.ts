// The home page alone, and while 40 clients browse without a pause. Embedded and on Postgres.
import { execFile } from "node:child_process";
import { loadavg } from "node:os";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { pause, SECOND } from "@mcp-trust/core";
import { openDatabase } from "@mcp-trust/store";
import { startPostgres } from "@mcp-trust/testkit/services";
import { atMost, COMMAND, median, p95, scratchFolder, used } from "./lib/measure.ts";
import { seedDatabase } from "./lib/site-seed.ts";
import { launch, timed } from "./lib/site-server.ts";
import { visitsAt } from "./lib/site-visits.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = Number(process.env.ENDPOINTS ?? 20_000);
const CRAWLED = 8;
const CLIENTS = 40;
const BROWSING_MS = 15 * SECOND;
const KINDS = Object.values(visitsAt(ENDPOINTS)).flatMap((visits) => Object.values(visits));

/** Each client goes round every kind of page, and asks for another one each time. Gives the times. */
async function browse(site: string): Promise<number[]> {
  const [until, times] = [Date.now() + BROWSING_MS, [] as number[]];
  let asked = 0;
  const client = async (): Promise<void> => {
    while (Date.now() < until) {
      const number = asked++;
      const path = KINDS[number % KINDS.length]?.(Math.floor(number / KINDS.length));
      times.push((await timed(site + path)).ms);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return times;
}

async function homeTimes(site: string, forMs: number): Promise<number[]> {
  const times: number[] = [];
  for (const until = Date.now() + forMs; Date.now() < until; await pause(50))
    times.push((await timed(site)).ms);
  return times;
}

async function measure(mode: string, env: Record<string, string>): Promise<void> {
  await used([COMMAND, "crawl"], env);
  const db = await openDatabase({
    databaseUrl: env.DATABASE_URL ?? null,
    dataDir: env.MCP_TRUST_DATA_DIR ?? "",
  });
  await seedDatabase(db, ENDPOINTS - CRAWLED).finally(() => db.close());
  const { site, stop } = await launch("serve", env);
  await timed(site);
  const alone = median(await homeTimes(site, 5 * SECOND));
  // In a process of their own, so that reading their answers does not delay the one that is timed.
  const browsing = promisify(execFile)(process.execPath, [fileURLToPath(import.meta.url), site]);
  await pause(2 * SECOND);
  const crowded = await homeTimes(site, BROWSING_MS - 2 * SECOND);
  const others: number[] = JSON.parse((await browsing).stdout);
  await stop();
  const spread = (times: number[]): string =>
    `median ${median(times).toFixed(1)} ms, p95 ${p95(times).toFixed(0)}`;
  atMost(
    `${mode}, home page alone ${alone.toFixed(1)} ms, among them ${spread(crowded)}, ratio`,
    median(crowded) / alone,
    5,
  );
  console.log(
    `     the ${CLIENTS} clients: ${((others.length * SECOND) / BROWSING_MS).toFixed(0)} pages a second, ${spread(others)}`,
  );
}

async function main(): Promise<void> {
  const postgres = await startPostgres();
  const world = await startWorld({ endpoints: CRAWLED, toolsEach: 10 });
  try {
    await measure("embedded", { ...world.env, MCP_TRUST_DATA_DIR: scratchFolder() });
    await measure("Postgres", { ...world.env, DATABASE_URL: postgres.url });
    console.log(`     load average: ${loadavg()[0]?.toFixed(1)}`);
  } finally {
    world.close();
    await postgres.close();
  }
}

const [, , browsedSite] = process.argv;
if (browsedSite) console.log(JSON.stringify(await browse(browsedSite)));
else await main();
