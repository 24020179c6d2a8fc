import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { hasChromium, openBrowser } from "@mcp-trust/testkit/browser";
import { hostedCard, routes, serverCard } from "@mcp-trust/testkit/cards";
import { type LoopbackServer, send, serve } from "@mcp-trust/testkit/server";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkDiscovery } from "../src/browser.ts";

const BUILD = readFileSync(new URL("../../../dist/browser.js", import.meta.url), "utf8");

test("the browser build is small, imports nothing and compiles no code", () => {
  expect(gzipSync(BUILD).length).toBeLessThan(40_000);
  expect(BUILD).not.toMatch(/\b(?:import|require|eval|Function)\s*[("{]|node:|\bprocess\.|\bBuffer\b/);
});

const sound = hostedCard(serverCard("https://a.example/mcp"));
const DEPLOYMENTS = {
  sound,
  "no-preflight": (call) => (call.verb === "OPTIONS" ? send(call, 405) : sound(call)),
  "bare-304": (call) => (call.headers["if-none-match"] ? send(call, 304) : sound(call)),
  "hidden-etag": hostedCard(serverCard("https://a.example/mcp"), { "Access-Control-Expose-Headers": null }),
  moved: (call) =>
    send(call, 307, "", { location: "/sound/server-card", "access-control-allow-origin": "*" }),
};

/** It runs as the page's own script, since what Playwright evaluates is free of the policy. */
const SCRIPT = `import { checkDiscovery } from "/browser.js";
async function run(mcpUrl) {
  let evalWorks = true;
  try { eval("1"); } catch { evalWorks = false; }
  return { evalWorks, report: await checkDiscovery({ mcpUrl }) };
}
if (self.document) {
  const mcpUrl = location.hash.slice(1);
  const worker = new Worker("/script.js#" + mcpUrl, { type: "module" });
  const inWorker = new Promise((resolve) => { worker.onmessage = ({ data }) => resolve(data); });
  self.results = Promise.all([run(mcpUrl), inWorker]);
} else run(location.hash.slice(1)).then((result) => postMessage(result));`;

describe.skipIf(!hasChromium)("in Chromium, from another origin", () => {
  let browser: Browser;
  let cards: LoopbackServer;
  let site: LoopbackServer;
  beforeAll(async () => {
    const served = (type, body) => (call) =>
      send(call, 200, body, { "content-type": type, "content-security-policy": "script-src 'self'" });
    const files = {
      "/": served("text/html", '<script type="module" src="/script.js"></script>'),
      "/script.js": served("text/javascript", SCRIPT),
      "/browser.js": served("text/javascript", BUILD),
    };
    const table = Object.entries(DEPLOYMENTS).map(([name, handler]) => [`/${name}/server-card`, handler]);
    [browser, cards, site] = await Promise.all([
      openBrowser(),
      serve(routes(() => Object.fromEntries(table))),
      serve(routes(() => files)),
    ]);
  });
  afterAll(async () => {
    cards.close();
    site.close();
    await browser.close();
  });

  async function open(name) {
    const page = await browser.newPage();
    await page.goto(site.url(`/#${cards.url(`/${name}`, "127.0.0.1")}`, "127.0.0.1"));
    return page;
  }

  test.each([
    ["sound", [], [200, 304]],
    ["no-preflight", ["hosting.cors-preflight"], [200, "blocked"]],
    ["bare-304", ["hosting.cors-origin"], [200, "blocked"]],
    ["hidden-etag", ["hosting.cors-expose"], [200, 200]],
    ["moved", ["hosting.cors-preflight"], [200, "blocked"]],
  ])("%s: our rules fail %j, and a page gets %j", async (name, ids, statuses) => {
    const url = cards.url(`/${name}/server-card`, "127.0.0.1");
    const { results } = await checkDiscovery(url);
    expect(results.filter(({ status }) => status === "fail").map(({ id }) => id)).toEqual(ids);
    const got = await (await open(name)).evaluate(async (address) => {
      const first = await fetch(address);
      const headers = { "if-none-match": first.headers.get("etag") ?? "unknown" };
      const second = await fetch(address, { headers }).catch(() => ({ status: "blocked" }));
      return [first.status, second.status];
    }, url);
    expect(got).toEqual(statuses);
  });

  test.each(["sound", "moved"])(
    "%s: the build runs with eval forbidden, and skips what is hidden",
    async (name) => {
      const inPageAndWorker = await (await open(name)).evaluate(() => self.results);
      expect(inPageAndWorker).toHaveLength(2);
      for (const { evalWorks, report } of inPageAndWorker) {
        const statuses = Object.fromEntries(report.results.map(({ id, status }) => [id, status]));
        expect([evalWorks, report.failed]).toEqual([false, 0]);
        expect(statuses).toMatchObject({
          "card.schema-valid": "pass",
          "hosting.cache-control": "pass",
          "hosting.cors-origin": "skip",
          "hosting.cors-preflight": "skip",
        });
      }
    },
  );
});
