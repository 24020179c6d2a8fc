// Search on Postgres at 100,000 endpoints. The server keeps an answer for a minute, so no query is asked twice.
import { loadavg } from "node:os";
import { startPostgres } from "@mcp-trust/testkit/services";
import { atMost, COMMAND, median, p95, used } from "./lib/measure.ts";
import { copyUrl, seed } from "./lib/site-seed.ts";
import { launch, timed } from "./lib/site-server.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = 100_000;
const CRAWLED = 8;
const SAMPLES = 100;
const GRADES = ["A,B,F", "A,B,C,F", "A,B,D,F", "A,B,F,none", "A,B,C,D,F"];

const QUERIES: Record<string, (at: number) => string> = {
  "a pasted URL": (at) => `q=${encodeURIComponent(copyUrl(at))}`,
  "a word of one endpoint": (at) => `q=s${ENDPOINTS / 2 + at}`,
  "a word of 1%": (at) => `q=topic${at}x`,
  "a task of three words, two of them common": (at) => `q=find+a+subject${at}x+record`,
  "a word of 5%, with a filter": (at) => `q=field${at % 20}x&grade=${GRADES[Math.floor(at / 20)]}`,
};

async function measure(site: string): Promise<void> {
  for (const [name, queryAt] of Object.entries(QUERIES)) {
    const times: number[] = [];
    for (let at = 0; at < SAMPLES; at++) times.push((await timed(`${site}?${queryAt(at)}`)).ms);
    atMost(`${name}, median ${median(times).toFixed(1)} ms, p95`, p95(times), 100);
  }
  const [first, again] = [await timed(`${site}?q=records`), await timed(`${site}?q=records`)];
  console.log(
    `     a word of every endpoint: ${first.ms.toFixed(0)} ms, and again ${again.ms.toFixed(0)} ms`,
  );
  console.log(`     load average: ${loadavg()[0]?.toFixed(1)}`);
}

const postgres = await startPostgres();
const world = await startWorld({ endpoints: CRAWLED, toolsEach: 10 });
try {
  const env = { ...world.env, DATABASE_URL: postgres.url };
  await used([COMMAND, "crawl"], env);
  await seed(postgres.url, ENDPOINTS - CRAWLED, { withHistories: false });
  const { site, stop } = await launch("serve", env);
  await measure(site).finally(stop);
} finally {
  world.close();
  await postgres.close();
}
