import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pause } from "@mcp-trust/core";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { COMMAND, Product, siteOf } from "@mcp-trust/testkit/product";
import { freePort, send } from "@mcp-trust/testkit/server";
import { serveInTest } from "@mcp-trust/testkit/test-server";
import { expect, onTestFinished, test } from "vitest";
import { AGAIN, hostOf, json, startWorld, statusOf } from "./world.ts";

const oneLine = (pattern) => expect.stringMatching(new RegExp(`^mcp-trust[^\\n]*${pattern}[^\\n]*\\n$`));

test("status and optout reach a running index; a probe in flight stores nothing", async () => {
  const world = await startWorld(3);
  const held = [];
  world.special[hostOf(0)] = (call) =>
    call.method === "tools/list" && held.length === 0 ? held.push(call) : plainMcp()(call);
  const product = world.product({ MCP_TRUST_TIMEOUT: "60s" });
  const running = product.start(["run"]);
  const site = await siteOf(running);
  await expect.poll(() => statusOf(product)).toMatchObject({ byState: { live: 2, pending: 1 }, inFlight: 1 });

  expect(await product.must(["optout", "add", world.urlOf(0)])).toMatch(/Deleted 1 endpoint report/);
  plainMcp()(held[0]);
  await expect.poll(() => statusOf(product)).toMatchObject({ inFlight: 0, endpoints: 2, optedOutHosts: 1 });
  expect(await (await fetch(site)).text()).not.toContain(hostOf(0));
  expect(await product.must(["optout", "list"])).toBe(`${hostOf(0)}\n`);

  await product.must(["optout", "remove", hostOf(0)]);
  await expect.poll(async () => (await json(`${site}api/index.json`)).endpoints.length).toBe(3);
  const report = await json(`${site}api/lookup?url=${world.urlOf(0)}`);
  expect(Date.parse(report.historyErasedAt)).toBeLessThan(Date.now());
  expect(await (await fetch(`${site}optout/`)).text()).toContain("Get a token");
  expect(await product.run(["crawl"])).toMatchObject({ code: 1, stderr: oneLine("is locked by another") });
  running.process.kill("SIGINT");
  expect((await running.done).code).toBe(0);
});

test("with no registry, run says why, mentions the demo, serves, and retries", async () => {
  const world = await startWorld(1);
  world.registryHandler = (call) => send(call, 404);
  const running = world.product().start(["run"]);
  const site = await siteOf(running);
  await running.printed(/cannot be read: it answers HTTP 404.*npm run demo/);
  expect((await json(`${site}api/index.json`)).endpoints).toEqual([]);
  world.registryHandler = null;
  await expect.poll(world.probed).toHaveLength(1);
});

test("our own outage lowers no grade, pauses the probing, shows, and ends by itself", async () => {
  const world = await startWorld(60);
  const port = await freePort();
  const product = world.product({ MCP_TRUST_CONTROL_URL: `http://127.0.0.1:${port}/` });
  await product.must(["crawl"]);
  const grades = async () => (await statusOf(product)).byGrade;
  world.sites.close();

  expect(await product.run(["crawl"], AGAIN)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/control URL/),
  });
  expect(await product.must(["status"])).toMatch(/Our outage/);
  const site = await siteOf(product.start(["run"], AGAIN));
  await expect.poll(async () => (await fetch(site)).text()).toMatch(/Our own network/);
  await pause(3000);
  const paused = await statusOf(product);
  expect([paused.byGrade, paused.inFlight, paused.byState.live > 0]).toEqual([{ C: 60 }, 0, true]);

  await serveInTest((call) => send(call, 500), { port });
  await expect.poll(grades).toEqual({ F: 60 });
  expect((await statusOf(product)).outages).toEqual([]);
});

test("a captive portal that answers for everyone is our outage too", async () => {
  const world = await startWorld(1);
  const product = world.product();
  await product.must(["crawl"]);
  world.special[hostOf(0)] = (call) => send(call, 200, "<html>Accept the terms</html>");
  world.registryHandler = (call) => send(call, 302, "", { location: "http://portal.localhost/" });
  await product.run(["crawl"], AGAIN);
  expect(await statusOf(product)).toMatchObject({ byState: { unknown: 1 }, byGrade: { C: 1 } });
});

test.each([
  [["status", "--interval", "soon"], {}, '--interval must be a duration.*not "soon"'],
  [["status"], { MCP_TRUST_PORT: "-1" }, "MCP_TRUST_PORT must be a whole number"],
  [["status", "--only-net", "0.0.0.0/0"], {}, "host-spacing under 5s is refused"],
  [
    ["status"],
    { MCP_TRUST_ONLY_NET: "", MCP_TRUST_HOST_SPACING: "", MCP_TRUST_CONCURRENCY: "11" },
    "concurrency over 10 is refused",
  ],
  [["status"], { DATABASE_URL: "mysql://me:hunter2@x" }, "DATABASE_URL must be a postgres:// URL"],
  [["status", "--contact", "a@b.c\r\nx: y"], {}, "--contact must be"],
  [["worker"], {}, "need DATABASE_URL"],
  [["optout", "add", "not a host"], {}, "neither a host name"],
])("%j with %j is one line and exit 3", async (args, env, cause) => {
  const product = new Product({}, { hasDataDir: false });
  onTestFinished(product.close);
  const { code, stderr } = await product.run(args, env);
  expect([code, stderr]).toEqual([3, oneLine(cause)]);
  expect(stderr).not.toContain("hunter2");
});

test("a busy port, a newer data directory and an old Node are one line each", async () => {
  const world = await startWorld(0);
  const product = world.product();
  expect(await product.run(["run", "--port", String(world.sites.port)])).toMatchObject({
    code: 1,
    stderr: oneLine("is in use"),
  });
  writeFileSync(join(product.dataDir, "db", "PG_VERSION"), "99\n");
  expect(await product.run(["status"])).toMatchObject({ code: 1, stderr: oneLine("from a newer mcp-trust") });
  const asNode18 = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"18.19.0"})';
  expect(spawnSync(process.execPath, ["--import", asNode18, COMMAND], { encoding: "utf8" })).toMatchObject({
    status: 1,
    stderr: oneLine("needs Node.js 20"),
  });
});

test("the demo shows grades and a hostile change, and leaves a real index alone", async () => {
  const product = new Product({ DATABASE_URL: "postgres://127.0.0.1:1/never" });
  onTestFinished(product.close);
  const running = product.start(["demo"]);
  const site = await running.printed(/http:\S+\/trust\//);
  const { endpoints } = await json(`${site}api/index.json`);
  expect(endpoints.map(({ state }) => state)).toEqual(
    expect.arrayContaining(["live", "auth_required", "unreachable"]),
  );
  expect((await json(`${site}api/drift.json?severity=review`)).events).toMatchObject([
    { changed: ["save_note"] },
  ]);
  running.process.kill("SIGINT");
  expect((await running.done).code).toBe(0);
});
