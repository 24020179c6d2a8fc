import { connect } from "node:net";
import { CATALOG_TYPE } from "@mcp-trust/card";
import {
  cardEntry,
  hostedCard,
  hostedCatalog,
  routes,
  serverCard,
  WELL_KNOWN,
} from "@mcp-trust/testkit/cards";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { officialSdk } from "@mcp-trust/testkit/official-sdk";
import { freePort, send, sendJson } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { checkCards } from "../src/index.ts";
import { egress, oldTransport, PAGE, silent, start } from "./helpers.ts";

async function check(table, path = "", options = {}) {
  const server = await start(routes(table));
  const report = await checkCards({ mcpUrl: server.url(path) }, { egress, ...options });
  const result = (id) => report.results.find((one) => one.id === id);
  return { ...report, server, result, names: report.cards.map(({ name }) => name) };
}

const named = (name, endpoint = "https://a.example/mcp") =>
  serverCard(endpoint, { name: `com.example/${name}` });
const listing = (name) => hostedCatalog([cardEntry(named(name))]);
const nested = (url) => ({ identifier: "urn:air:a.example:more", type: CATALOG_TYPE, url });

test.each([
  [
    "header",
    { link: '</style>; rel=preload, </header>; title="x"; REL="service AI-Catalog"' },
    "<link rel=ai-catalog href=element>",
  ],
  ["element", {}, `<!-- <link rel="ai-catalog" href="/header"> --><LINK href='element' rel="ai-catalog">`],
  ["known", {}, '<script>"<link rel=ai-catalog href=/header>"</script><link rel="icon" href="/element">'],
])("from a domain, the catalog is the %s one", async (name, headers, page) => {
  const { names } = await check(() => ({
    "/": (call) => send(call, 200, page, { ...PAGE, ...headers }),
    "/header": listing("header"),
    "/element": listing("element"),
    [WELL_KNOWN]: listing("known"),
  }));
  expect(names).toEqual([`com.example/${name}`]);
});

test("every listed card is checked: on another host, inline and nested, with GET and OPTIONS alone", async () => {
  const other = await start(hostedCard(named("far")));
  const { names, server, results } = await check(() => ({
    [WELL_KNOWN]: hostedCatalog([
      cardEntry(other.url("/c", "b.test.localhost")),
      cardEntry(named("in"), "in"),
      nested("/more"),
    ]),
    "/more": listing("deep"),
  }));
  expect(names).toEqual(["com.example/far", "com.example/in", "com.example/deep"]);
  expect(results.filter(({ id }) => id === "hosting.etag").map(({ status }) => status)).toEqual([
    "pass",
    "skip",
    "skip",
  ]);
  expect(new Set([...server.log, ...other.log].map(({ verb }) => verb))).toEqual(new Set(["GET", "OPTIONS"]));
});

test("from an endpoint, a web page is no card, and the listed card that names the endpoint wins", async () => {
  const { names } = await check(
    (origin) => ({
      "/b/mcp/server-card": (call) => send(call, 200, "<!doctype html>", PAGE),
      [WELL_KNOWN]: hostedCatalog([cardEntry("/a.json", "a"), cardEntry("/b.json", "b")]),
      "/a.json": hostedCard(named("a", `${origin}/a/mcp`)),
      "/b.json": hostedCard(named("b", `${origin}/b/{service}/`)),
    }),
    "/b/mcp",
  );
  expect(names).toEqual(["com.example/b"]);
});

test.each(["/cards/tides", "/tides.json", "/mcp/server-card", "/ai-catalog.json"])(
  "%s is read as typed",
  async (path) => {
    const handler = path.includes("catalog") ? listing("x") : hostedCard(named("x"));
    expect((await check(() => ({ [path]: handler }), path)).names).toEqual(["com.example/x"]);
  },
);

test.each([{}, { status: "ok", name: "a/b" }, { jsonrpc: "2.0", error: {} }])(
  "a catch-all %j is no card",
  async (body) => {
    const server = await start((call) => sendJson(call, 200, body));
    const { summary } = await checkCards({ mcpUrl: server.url() }, { egress });
    expect(summary).toBe("no server card found, 0 MUST failures, 1 SHOULD deviation");
  },
);

test("a card at a draft path is named, with where to move it", async () => {
  const old = (call) => sendJson(call, 200, { serverInfo: { name: "old" } });
  const { result, server, summary } = await check(
    () => ({ "/.well-known/mcp/server-card.json": old }),
    "/mcp",
  );
  expect(result("card.legacy-location").detail).toContain("/.well-known/mcp/server-card.json");
  expect(result("card.legacy-location").fix).toContain(server.url("/mcp/server-card"));
  expect(summary).toMatch(/^no server card found \(one is at a draft path\)/);
});

test("a catalog that lists itself is read once", async () => {
  const { server, notChecked } = await check(() => ({
    [WELL_KNOWN]: hostedCatalog([nested(`${WELL_KNOWN}#again`)]),
  }));
  expect(server.log.filter(({ url }) => url.pathname === WELL_KNOWN)).toHaveLength(1);
  expect(notChecked).toEqual(["1 link to a catalog that was read already, such as itself"]);
});

test("catalogs that nest without end stop at the fourth level", async () => {
  const server = await start((call) => hostedCatalog([nested(`${call.url.pathname}/x`)])(call));
  const { results, notChecked } = await checkCards({ mcpUrl: server.url("/c.json") }, { egress });
  expect(results.filter(({ id }) => id === "catalog.json")).toHaveLength(4);
  expect(notChecked[0]).toMatch(/^1 nested catalog past our limits/);
});

test.each([
  ["over the size limit", {}, /over our limit of 256 KiB/],
  ["within it", { maxBytes: 2 ** 21 }, /9,9\d\d more cards in the catalog: our limit of 100 requests/],
])("10,000 entries %s end with a clear line", async (_, options, line) => {
  const entries = Array.from({ length: 10_000 }, (_, n) => cardEntry(`/cards/${n}`, `s${n}`));
  const found = await check(() => ({ [WELL_KNOWN]: hostedCatalog(entries) }), "", options);
  expect(found.server.log.length).toBeLessThanOrEqual(100);
  expect([found.result("card.found").detail, ...found.notChecked].join()).toMatch(line);
  expect(found.summary).toMatch(/^no server card found \(not everything could be read\)/);
});

test("a private address in a catalog is named as a fault, and no socket is opened to it", async () => {
  const urls = ["http://169.254.169.254/card", "https://10.0.0.7/card", "file:///etc/passwd"];
  const dialled = [];

  const openSocket = (address, port) => {
    dialled.push(address);
    return connect(port, "127.0.0.1");
  };
  const table = () => ({ [WELL_KNOWN]: hostedCatalog(urls.map((url, n) => cardEntry(url, `s${n}`))) });
  const { result } = await check(table, "", { egress: { ...egress, onlyNet: [], openSocket } });
  expect(new Set(dialled)).toEqual(new Set(["127.0.0.1"]));
  expect(result("catalog.links").detail).toMatch(/0 was not asked: its address is not public \(linkLocal\)/);
  expect(result("catalog.links").detail).toMatch(/2 was not asked: only http and https/);
  expect(result("catalog.no-secrets")).toMatchObject({
    status: "fail",
    detail: expect.stringContaining("10.0.0.7"),
  });
});

test("a host that is silent, down or asks us to wait is not at fault, and is soon left alone", async () => {
  for (const [handler, requests] of [
    [silent, 2],
    [(call) => send(call, 429), 1],
  ]) {
    const server = await start(handler);
    const report = await checkCards({ mcpUrl: server.url() }, { egress, timeoutMs: 200 });
    expect([report.answered, report.failed, server.log.length]).toEqual([false, 0, requests]);
  }
  const down = await checkCards({ mcpUrl: `http://127.0.0.1:${await freePort()}/mcp` }, { egress });
  expect(down.summary).toBe("no server card found (nothing answered), 0 MUST failures, 0 SHOULD deviations");
});

test("--transport connects to no other site than the card's, and once", async () => {
  const victim = await start(plainMcp());
  const { results, server } = await check(
    (origin) => ({
      [WELL_KNOWN]: hostedCatalog(
        [victim.url("/mcp", "b.test.localhost"), `${origin}/mcp`, `${origin}/two`].map((url, n) =>
          cardEntry(named(`s${n}`, url), `s${n}`),
        ),
      ),
      "/mcp": plainMcp(),
    }),
    "",
    { transport: true },
  );
  expect(victim.log).toEqual([]);
  expect(server.log.filter(({ method }) => method === "initialize").map(({ url }) => url.pathname)).toEqual([
    "/mcp",
  ]);
  expect(results.filter(({ id }) => id === "consistency.transport").map(({ detail }) => detail)).toEqual([
    expect.stringContaining("own site"),
    "streamable-http",
    expect.stringContaining("connect once"),
  ]);
});

const live =
  (handler, remote = {}) =>
  (origin) => ({
    "/mcp": handler,
    "/messages": handler,
    "/mcp/server-card": hostedCard(
      serverCard("", { remotes: [{ type: "streamable-http", url: `${origin}/mcp`, ...remote }] }),
    ),
  });

test("--transport closes its session, skips a gated server and speaks HTTP+SSE", async () => {
  const stateful = (call) => {
    call.res.setHeader("mcp-session-id", "one");
    plainMcp()(call);
  };
  const { server } = await check(live(stateful), "/mcp", { transport: true });
  expect(server.log.at(-1)).toMatchObject({ verb: "DELETE", headers: { "mcp-session-id": "one" } });
  expect(server.log.at(-1).headers.origin).toBeUndefined();

  const gated = await check(
    live((call) => send(call, 403)),
    "/mcp",
    { transport: true },
  );
  expect(gated.failed).toBe(0);
  expect(gated.result("transport.origin-403")).toMatchObject({
    status: "skip",
    detail: "the server asks for credentials",
  });

  const old = await check(live(oldTransport(), { type: "sse" }), "/mcp", { transport: true });
  expect(old.result("consistency.transport")).toMatchObject({ status: "pass", detail: "sse" });
});

test.each([
  ["stateless", "pass"],
  ["reject", "fail"],
])("older versions on the official SDK with legacy %s: %s", async (legacy, status) => {
  const remote = { supportedProtocolVersions: ["2025-11-25", "2026-07-28"] };
  const { result } = await check(
    live(
      officialSdk(() => {}, legacy),
      remote,
    ),
    "/mcp",
    { transport: true },
  );
  expect(result("consistency.protocol-version").status).toBe(status);
});
