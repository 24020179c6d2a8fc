import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pause } from "@mcp-trust/core";
import { tool } from "@mcp-trust/testkit/mcp";
import { siteOf } from "@mcp-trust/testkit/product";
import { entry } from "@mcp-trust/testkit/registry";
import { freePort } from "@mcp-trust/testkit/server";
import { hasPostgres, hasRedis, query, startPostgres, startRedis } from "@mcp-trust/testkit/services";
import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { AGAIN, repeatsIn, startWorld, statusOf } from "./world.ts";

describe.skipIf(!hasPostgres || !hasRedis)("on Postgres and Redis", () => {
  let postgres = null;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());

  async function deploy(size, options) {
    const [world, redis, url] = [
      await startWorld(size, options),
      await startRedis(),
      await postgres.newDatabase(),
    ];
    onTestFinished(redis.close);
    const product = world.product({ DATABASE_URL: url, REDIS_URL: redis.url });
    const count = async (from) =>
      Number((await query(url, `select count(*) from ${from}`).catch(() => [{}]))[0].count);
    const left = () => count("endpoints where attempted_at < now() - interval '6h'");
    const finished = () =>
      expect.poll(async () => (await left()) + (await count("slots where expires_at > now()"))).toBe(0);
    const start = (...roles) => roles.map((role) => product.start([role]));
    const reaches = (probes) =>
      expect.poll(() => world.probes().length, { interval: 10 }).toBeGreaterThanOrEqual(probes);
    return { world, redis, url, product, count, finished, start, reaches };
  }

  function expectPolite(world) {
    expect(repeatsIn(world.probed())).toEqual([]);
    expect(world.peak()).toBeLessThanOrEqual(10);
    for (const host of new Set(world.probes().map(({ url }) => url.hostname))) {
      expect(world.peak(({ url }) => url.hostname === host)).toBe(1);
    }
  }

  test("two schedulers and two workers, started together on an empty database, keep the limits", async () => {
    const { world, count, finished, start, reaches } = await deploy(120, { hosts: 30 });
    world.delayMs = 200;
    start("scheduler", "scheduler", "worker", "worker");
    await reaches(120);
    await finished();
    expectPolite(world);
    expect([await count("endpoints where state = 'live'"), world.peak() > 5]).toEqual([120, true]);
  });

  test("kill -9 of a worker that holds every slot: the others go on within 30 s, and no event is doubled", async () => {
    const { world, url, product, count, finished, start, reaches } = await deploy(40);
    await product.must(["crawl"]);
    await query(
      url,
      "update endpoints set attempted_at = now() - interval '7h'; update hosts set oldest_attempt = now() - interval '7h'; update operators set oldest_attempt = now() - interval '7h'",
    );
    Object.assign(world, { tools: [tool("second")], delayMs: 8000 });
    world.sites.log.length = 0;
    const [, doomed] = start("scheduler", "worker");
    await reaches(10);
    doomed.process.kill("SIGKILL");
    world.delayMs = 0;
    expect(await count("slots where expires_at between now() and claimed_at + interval '28s'")).toBe(10);
    start("worker");
    await reaches(40);
    await finished();
    expectPolite(world);
    expect([await count("events"), await count("(select distinct owner from events) e")]).toEqual([30, 30]);
  });

  test("Redis flushed, then down, then back empty: work resumes, never above ten at once", async () => {
    const { world, redis, finished, start, reaches } = await deploy(200);
    world.delayMs = 300;
    start("scheduler", "worker", "worker", "worker");
    await reaches(20);
    const client = new Redis(redis.url);
    expect(await client.dbsize()).toBeLessThan(60);
    await client.flushall();
    client.disconnect();
    await reaches(70);
    await redis.stop();
    await pause(5000);
    expect(world.probes().length).toBeLessThan(200);
    await redis.start();
    await reaches(200);
    await finished();
    expectPolite(world);
  });

  test("Postgres stopped: no probe without a claim, the web answers 503, and all recovers", async () => {
    const { world, count, finished, start, reaches } = await deploy(100);
    world.delayMs = 300;
    const [web] = start("serve", "scheduler", "worker");
    const site = await siteOf(web);
    const statuses = () =>
      Promise.all(
        ["api/drift.json", "../readyz", "../healthz"].map(async (path) => (await fetch(site + path)).status),
      );
    await reaches(20);
    const stoppedAt = Date.now();
    await postgres.stop();
    await pause(1500);
    const before = world.probes().length;
    expect(await statuses()).toEqual([503, 503, 200]);
    await pause(2000);
    const during = world.probes().length;
    await postgres.start();
    const outageMs = Date.now() - stoppedAt;
    expect(during).toBe(before);
    await expect.poll(statuses).toEqual([200, 200, 200]);
    await reaches(100);
    await finished();
    expectPolite(world);
    // A result in flight is kept only if Postgres is back before its claim expires.
    const mayBeLost = outageMs < 15_000 ? 0 : 10;
    expect(await count("endpoints where state = 'live'")).toBeGreaterThanOrEqual(100 - mayBeLost);
  });

  test("SIGTERM: probes in flight are abandoned, their attempts stand, and all exit 0", async () => {
    const { world, count, start, reaches } = await deploy(15);
    world.delayMs = 11_000;
    const processes = start("scheduler", "worker", "serve");
    await reaches(10);
    await siteOf(processes[2]);
    for (const running of processes) running.process.kill("SIGTERM");
    expect((await Promise.all(processes.map(({ done }) => done))).map(({ code }) => code)).toEqual([0, 0, 0]);
    const attempted = await count("endpoints where attempted_at > 'epoch' and state = 'pending'");
    expect([attempted, await count("slots where expires_at > now()")]).toEqual([10, 0]);
  });

  test("quirk 38: a worker that is cut off rests while the other finishes, and the metrics say so", async () => {
    const { world, product, count, finished, start } = await deploy(0);
    const closed = await freePort();
    world.rows.push(
      ...Array.from({ length: 60 }, (_, n) => entry(`test.dead/${n}`, [`http://d${n}.localhost:${closed}/`])),
    );
    const scheduler = product.start(["scheduler", "--metrics-port", "0"]);
    product.start(["worker", "--control-url", `http://127.0.0.1:${closed}/`]);
    const metricsUrl = await scheduler.printed(/"metricsUrl":"([^"]+)"/);
    const metrics = async () => (await fetch(`${metricsUrl}/metrics`)).text();
    await expect.poll(metrics).toContain("mcp_trust_workers_cut_off 1");
    await pause(2000);
    const spoiled = await count("endpoints where state = 'unknown' and score is null");
    expect([spoiled > 0 && spoiled <= 20, await count("endpoints where state = 'pending'")]).toEqual([
      true,
      60 - spoiled,
    ]);
    const [, web] = start("worker", "serve");
    await finished();
    expect((await statusOf(product)).byState).toEqual({ unknown: spoiled, unreachable: 60 - spoiled });
    expect((await fetch(new URL("/metrics", await siteOf(web)))).status).toBe(404);

    const served = await metrics();
    const rules = parse(readFileSync("infra/alerts.yml", "utf8")).groups.flatMap((group) => group.rules);
    for (const name of rules.flatMap(({ expr }) => expr.match(/mcp_trust_\w+/g) ?? []))
      expect(served).toContain(`# TYPE ${name} gauge`);
  });

  test("with no Redis, a crawl on Postgres probes each endpoint once a round and records its change", async () => {
    const world = await startWorld(30, { hosts: 12 });
    const product = world.product({ DATABASE_URL: await postgres.newDatabase() });
    await product.must(["crawl"]);
    world.tools = [tool("second")];
    await product.must(["crawl"], AGAIN);
    expect([world.probes().length, (await product.exported())("drift").events.length]).toEqual([60, 30]);
  });

  test("embedded, backed up while running, to Postgres and back, gives the same feeds", async () => {
    const world = await startWorld(5);
    const embedded = world.product();
    await embedded.must(["crawl"]);
    world.tools = [tool("second", "With \0 and \ud800.")];
    await embedded.must(["crawl"], AGAIN);
    await embedded.must(["optout", "add", world.urlOf(0)]);
    await siteOf(embedded.start(["run"]));

    const [server, again] = [world.product({ DATABASE_URL: await postgres.newDatabase() }), world.product()];
    const file = join(embedded.folder, "index.backup");
    const feeds = async (product) => {
      await product.exported();
      const api = join(product.folder, "site", "api");
      const names = readdirSync(api, { recursive: true })
        .filter((name) => name.endsWith(".json"))
        .sort();
      return names.map((name) => [
        name,
        readFileSync(join(api, name), "utf8").replace(/"(generatedAt|epoch)":"[^"]*"/g, ""),
      ]);
    };
    const expected = await feeds(embedded);
    for (const [from, to] of [
      [embedded, server],
      [server, again],
    ]) {
      await from.must(["backup", file]);
      await to.must(["restore", file]);
      expect(await feeds(to)).toEqual(expected);
      expect(await to.must(["optout", "list"])).toBe("h0.test.localhost\n");
    }
    const epochOf = async (product) => (await product.exported())("drift").epoch;
    expect(await epochOf(server)).not.toBe(await epochOf(embedded));
  });

  test("a database from a newer release is refused in one line", async () => {
    const { url, product } = await deploy(0);
    await product.must(["status"]);
    await query(url, "update schema_version set version = 999");
    expect(await product.run(["crawl"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^mcp-trust: .*newer.*\n$/),
    });
  });
});
