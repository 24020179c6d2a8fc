// One full round of 100,000 endpoints on Postgres and Redis, with three workers, as the servers see it.
import { pause } from "@mcp-trust/core";
import { query, startPostgres, startRedis } from "@mcp-trust/testkit/services";
import { Redis } from "ioredis";
import { atMost, COMMAND, start } from "./lib/measure.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = Number(process.env.ENDPOINTS ?? 100_000);
const SPACING_MS = 250;

const seen = { peak: 0, overlaps: 0, repeats: 0, tooSoon: 0 };
const [probed, open] = [new Set<string>(), new Set<string>()];
const hosts = new Map<string, { notBefore: number }>();
let firstAt = Number.POSITIVE_INFINITY;

const world = await startWorld({
  endpoints: ENDPOINTS,
  toolsEach: 5,
  onCall({ method, verb, url: { hostname, pathname }, startedAt }) {
    if (verb === "DELETE") {
      open.delete(hostname);
      const host = hosts.get(hostname);
      if (host) host.notBefore = Math.max(host.notBefore, startedAt);
    }
    if (method !== "server/discover") return;
    firstAt = Math.min(firstAt, startedAt);
    if (open.has(hostname)) seen.overlaps++;
    if (probed.has(pathname)) seen.repeats++;
    // We learn of a start late, so the earliest that the next may come is counted from the earliest this could have.
    const host = hosts.get(hostname) ?? { notBefore: Number.NEGATIVE_INFINITY };
    if (startedAt < host.notBefore) seen.tooSoon++;
    hosts.set(hostname, { notBefore: host.notBefore + SPACING_MS });
    probed.add(pathname);
    seen.peak = Math.max(seen.peak, open.add(hostname).size);
  },
});
const [postgres, redis] = [await startPostgres({ durable: true }), await startRedis()];
const url = await postgres.newDatabase();
const env = {
  ...world.env,
  DATABASE_URL: url,
  REDIS_URL: redis.url,
  MCP_TRUST_HOST_SPACING: `${SPACING_MS}ms`,
};
const roles = ["scheduler", "worker", "worker", "worker"];
const processes = roles.map((role) => start([COMMAND, role], env));

const client = new Redis(redis.url);
let keys = 0;
for (let reported = 0; probed.size < ENDPOINTS; await pause(200)) {
  keys = Math.max(keys, await client.dbsize());
  if (probed.size - reported < ENDPOINTS / 10) continue;
  reported = probed.size;
  console.log(`${probed.size} probed after ${Math.round((performance.now() - firstAt) / 1000)} s`);
}
const tookS = (performance.now() - firstAt) / 1000;
for (const one of processes) one.process.kill("SIGTERM");
const usages = await Promise.all(processes.map(({ usage }) => usage));
const [stored] = await query(
  url,
  "select count(*) filter (where state <> 'live') as lost, pg_database_size(current_database()) as bytes from endpoints",
);

console.log(
  `${Math.round(tookS)} s, ${Math.round(ENDPOINTS / tookS)} probes a second, database ${Math.round(Number(stored?.bytes) / 1e6)} MB`,
);
atMost("probes at once", seen.peak, 10);
atMost("two at once on a host", seen.overlaps, 0);
atMost("too soon on a host", seen.tooSoon, 0);
atMost("probed twice", seen.repeats, 0);
atMost("not recorded as live", Number(stored?.lost), 0);
atMost("keys in Redis", keys, 100);
for (const [at, { peakMb }] of usages.entries()) atMost(`${roles[at]}, peak MB`, peakMb, 400);
client.disconnect();
world.close();
await Promise.all([postgres.close(), redis.close()]);
