import { plainMcp, resultFor } from "@mcp-trust/testkit/mcp";
import { freePort, send, sendJson } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { authority, egress, except, failing, PAGE, probe, probeUrl, silent, start } from "./helpers.ts";

const always =
  (status, body = "", headers = {}) =>
  (call) =>
    send(call, status, body, headers);

test.each([
  ["26: a bare 401", always(401, "Unauthorized"), "auth_required", 85],
  [
    "27: 200 with an error that says unauthorized",
    failing(200, -32001, "Unauthorized: missing key"),
    "auth_required",
    85,
  ],
  ["27: the same code with other words", failing(200, -32001, "Request timed out"), "broken", 65],
  [
    "28: a 302 with a challenge",
    always(302, "", { location: "/login", "www-authenticate": "Cloudflare-Access" }),
    "auth_required",
    85,
  ],
  ["29: a gate at the list alone", except({ "tools/list": always(401) }), "auth_required", 85],
  [
    "29: a gate on the old transport's GET",
    (call) => send(call, call.verb === "GET" ? 401 : 404),
    "auth_required",
    85,
  ],
  [
    "30: a challenge page",
    always(403, "<html><script>window._cf_chl_opt={}</script>", PAGE),
    "unknown",
    undefined,
  ],
  ["30: a wall's header", always(202, "", { "x-amzn-waf-action": "challenge" }), "unknown", undefined],
  ["32: 421", always(421, "Invalid Host header"), "broken", 65],
  ["32: the same as a 403", failing(403, -32000, "Invalid Host: a.test.localhost"), "broken", 65],
  [
    "33: 405, and a page for GET",
    (call) => send(call, call.verb === "GET" ? 200 : 405, "<html>Hi</html>", PAGE),
    "not_mcp",
    20,
  ],
  ["33: a catch-all page, even a huge one", always(200, `<html>${"x".repeat(900_000)}`, PAGE), "not_mcp", 20],
  ["33: another API", (call) => sendJson(call, 200, { error: "Unknown route" }), "not_mcp", 20],
  ["402", always(402), "payment_required", 85],
  ["410", always(410), "not_mcp", 20],
  ["502 with a page", always(502, "<html>Bad gateway</html>", PAGE), "unreachable", 20],
  ["500 with JSON-RPC", failing(500, -32603, "Internal error"), "broken", 65],
  ["not HTTP", ({ req }) => req.socket.end("SSH-2.0-OpenSSH\r\n"), "not_mcp", 20],
])("quirk %s", async (_, handler, state, score) => {
  const seen = await probe(handler);
  expect([seen.state, seen.verdict.grading?.score]).toEqual([state, score]);
  expect(seen.server.log.some(({ url }) => url.pathname === "/login")).toBe(false);
});

test("quirk 26: a gate with no challenge is looked up at the well-known paths, and then left for a week", async () => {
  const metadata = (call) => sendJson(call, 200, { authorization_servers: ["https://login.test.localhost"] });
  const seen = await probe((call) =>
    (call.url.pathname === "/.well-known/oauth-protected-resource" ? metadata : always(401))(call),
  );
  expect(seen.oauth.authorizationServers).toEqual(["https://login.test.localhost"]);
  seen.server.log.length = 0;
  const again = await probeUrl(seen.url, { target: { dialect: seen.dialect, oauth: seen.oauth } });
  expect([again.oauth, seen.server.log.length]).toEqual([seen.oauth, 1]);
});

test("metadata that a server names passes the guard", async () => {
  const named = await start(plainMcp());
  const challenge = {
    "www-authenticate": `Bearer resource_metadata="${named.url("/meta", "left.test.localhost")}"`,
  };
  const options = { egress: { ...egress, isOptedOut: async (host) => host === "left.test.localhost" } };
  const seen = await probe(always(401, "", challenge), { options });
  expect([seen.state, seen.oauth.authorizationServers, named.log]).toEqual(["auth_required", null, []]);
});

test("quirk 29: an open list is called public, never free of auth", async () => {
  const { verdict } = await probe(plainMcp());
  expect(verdict.findings.find(({ id }) => id === "tools_readable_without_auth").message).toMatch(
    /public.*may still need sign-in/,
  );
});

test("quirk 30: a wall gets one request and no second look", async () => {
  const server = await start(always(403, "", { "cf-mitigated": "challenge" }));
  await probeUrl(server.url(), { target: { card: { origin: server.url(""), knownCardUrl: null } } });
  expect(server.log).toHaveLength(1);
});

test.each([
  ["15", 15_000],
  ["9999999", 86_400_000],
  ["soon", null],
])(
  "quirk 31: a 429 after the handshake, Retry-After %s, is unknown and pauses the host",
  async (header, ms) => {
    const limit = (call) =>
      sendJson(call, 429, { ...resultFor(call, null), error: { code: -32004 } }, { "retry-after": header });
    const seen = await probe(except({ "notifications/initialized": limit }));
    expect([seen.state, seen.wait, seen.sent.at(-1)]).toEqual([
      "unknown",
      { ms },
      "notifications/initialized",
    ]);
  },
);

test("quirk 32: the reason says why", async () => {
  expect((await probe(always(421))).reason).toMatch(/allowed hosts/);
});

test.each([
  ["34: a leaf with no intermediate", ["*.test.localhost"], { signedBy: "intermediate" }, /incomplete chain/],
  ["an expired certificate", ["*.test.localhost"], { daysLeft: -1 }, /expired/],
  ["a self-signed one", ["*.test.localhost"], { signedBy: "itself" }, /trusted/],
  ["36: a wrong name, on every connection", ["other.localhost"], {}, /another name/],
])("quirk %s is tls_invalid, and nothing is sent", async (_, hosts, options, reason) => {
  const server = await start(plainMcp(), { certificate: await authority.issue(hosts, options) });
  for (const _round of [1, 2]) {
    const seen = await probeUrl(server.url(), {
      target: { card: { origin: server.url(""), knownCardUrl: null } },
    });
    expect([seen.state, seen.verdict.grading.score, server.log]).toEqual(["tls_invalid", 30, []]);
    expect(seen.reason).toMatch(reason);
  }
});

test("quirk 35: a six-day certificate costs 10 points, and the report says it is by design", async () => {
  const certificate = await authority.issue(["*.test.localhost"], { daysLeft: 5.9, lifetimeDays: 6 });
  const { grading } = (await probeUrl((await start(plainMcp(), { certificate })).url())).verdict;
  expect([grading.score, grading.grade]).toEqual([90, "B"]);
  expect(grading.shortOfA.join()).toMatch(/short-lived by design/);
});

test("quirk 39: a server that does not wake in time is unreachable for this round", async () => {
  const seen = await probe(silent, { options: { timeoutMs: 4000 } });
  expect([seen.state, seen.verdict.rounds[0].latencyMs]).toEqual(["unreachable", null]);
});

test("quirk 40: a large unread body with Connection: close does no harm", async () => {
  const big = always(202, "x".repeat(65_536), { connection: "close" });
  expect((await probe(except({ "notifications/initialized": big }))).state).toBe("live");
});

test("a refused connection is unreachable, unless our own network is down", async () => {
  const url = `https://a.test.localhost:${await freePort()}/mcp`;
  const states = async (outage) =>
    (await probeUrl(url, { options: { findOurOutage: async () => outage } })).state;
  expect([await states(null), await states("no route")]).toEqual(["unreachable", "unknown"]);
});

test("a timeout while our own process stood still is not the server's", async () => {
  const freeze = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 900);
  expect((await probe(freeze, { target: { dialect: "legacy" }, options: { timeoutMs: 600 } })).state).toBe(
    "unknown",
  );
});

const card = { name: "Agent", url: "https://a.test.localhost/a2a", skills: [], capabilities: {} };
const NEW = "/.well-known/agent-card.json";
const OLD = "/.well-known/agent.json";
const serves = (value) => (call) => sendJson(call, 200, value);

test.each([
  ["the present path", { [NEW]: serves(card) }, "found", 1],
  ["the old path", { [OLD]: serves(card) }, "found", 2],
  ["404 on both", {}, "absent", 2],
  ["410 where the card was, and 404", { [NEW]: always(410) }, "absent", 2, NEW],
  [
    "quirk 33: a catch-all page",
    { [NEW]: always(200, "<html>", PAGE), [OLD]: always(200, "<html>", PAGE) },
    "unknown",
    2,
  ],
  [
    "quirk 33: catch-all JSON",
    { [NEW]: serves({}), [OLD]: serves({ name: "api", version: "1" }) },
    "unknown",
    2,
  ],
  [
    "a stream that never ends, and the old path",
    {
      [NEW]: ({ res }) => res.writeHead(200, { "content-type": "text/event-stream" }).write(": hi\n\n"),
      [OLD]: serves(card),
    },
    "found",
    2,
  ],
  ["a 404 and a 503", { [OLD]: always(503) }, "unknown", 2],
  [
    "a 503 where the card was, and a stale old one",
    { [NEW]: always(503), [OLD]: serves(card) },
    "unknown",
    1,
    NEW,
  ],
])("an agent card: %s", async (_, paths, outcome, requests, known = null) => {
  const server = await start((call) => (paths[call.url.pathname] ?? plainMcp())(call));
  const target = { card: { origin: server.url(""), knownCardUrl: known && server.url(known) } };
  const seen = await probeUrl(server.url(), { target });
  expect([seen.card.outcome, server.log.filter(({ url }) => url.pathname.includes("agent")).length]).toEqual([
    outcome,
    requests,
  ]);
});
