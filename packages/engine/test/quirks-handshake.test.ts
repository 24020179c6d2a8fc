import { pause } from "@mcp-trust/core";
import { plainMcp, plainReply, resultFor } from "@mcp-trust/testkit/mcp";
import { send, sendJson } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { except, failing, oldTransport, probe, probeUrl, silent, start } from "./helpers.ts";

const nullId = (code, message) => (call) =>
  sendJson(call, 400, { jsonrpc: "2.0", id: null, error: { code, message } });

test.each([
  ["1: 400 with -32000 and a null id", nullId(-32000, "Bad Request: Unsupported protocol version")],
  ["1: 400 with -32600", nullId(-32600, "Bad Request: Missing session ID")],
  ["2: 404 that calls the session invalid", failing(404, -32001, "Session not found")],
  ["3: 500", (call) => send(call, 500, "Missing handler")],
  ["4: 200 with -32601", failing(200, -32601, "Method not found")],
  ["4: 200 with -32602", failing(200, -32602, "Invalid request parameters")],
  ["4: no reply", silent],
  ["4: a dropped connection", ({ req }) => req.socket.destroy()],
  [
    "5: a result with only old versions",
    (call) => sendJson(call, 200, resultFor(call, { supportedVersions: ["2025-11-25"] })),
  ],
  ["6: 401", (call) => send(call, 401)],
  ["6: 403", (call) => send(call, 403)],
])("quirk %s to discover still gives live, legacy", async (_, discover) => {
  const seen = await probe(except({ "server/discover": discover }));
  expect([seen.state, seen.dialect, seen.list.tools.length]).toEqual(["live", "legacy", 1]);
  expect(seen.verdict.grading.score).toBe(100);
});

test("quirk 3: the era is remembered, so discover is not asked again", async () => {
  const first = await probe(except({ "server/discover": (call) => send(call, 500) }));
  first.server.log.length = 0;
  await probeUrl(first.url, {
    target: {
      dialect: first.dialect,
      toolsDigest: first.hashed.digest,
      metadataDigest: first.metadata.digest,
    },
  });
  expect(first.server.log.map(({ method }) => method)).toEqual([
    "initialize",
    "notifications/initialized",
    "tools/list",
  ]);
});

test("quirk 6: one initialize decides that a server is gated", async () => {
  const seen = await probe((call) => send(call, 401));
  expect(seen.state).toBe("auth_required");
  expect(seen.sent.filter((method) => method !== "GET")).toEqual(["server/discover", "initialize"]);
});

test.each([
  ["lists them", "Unsupported protocol version", { supported: ["2025-03-26", "2025-06-18"] }],
  ["names one in its words", "Unsupported protocol version: use 2025-06-18", undefined],
])("quirk 7: a refused version is retried once when the server %s", async (_, message, data) => {
  const initialize = (call) =>
    (call.rpc.params.protocolVersion === "2025-06-18" ? plainMcp() : failing(400, -32602, message, data))(
      call,
    );
  const seen = await probe(except({ initialize }));
  expect([seen.state, seen.sent.filter((method) => method === "initialize").length]).toEqual(["live", 2]);
  expect(seen.findings).toContain("version_refused");
});

test("quirks 8 and 12: the notification is answered before the list is asked for", async () => {
  let [isReady, open] = [false, 0];
  const seen = await probe(async (call) => {
    if (++open > 1) return send(call, 500);
    await pause(30);
    open--;
    if (call.method === "notifications/initialized") isReady = true;
    if (call.method !== "tools/list" || isReady) plainMcp()(call);
  });
  expect(seen.state).toBe("live");
});

test.each([
  ["204", (call) => send(call, 204)],
  ["400 unless it has params", (call) => send(call, call.rpc.params ? 202 : 400)],
  ["500", (call) => send(call, 500)],
  ["no answer", silent],
])("quirk 9: a notification that gets %s does not stop us", async (_, notified) => {
  const seen = await probe(except({ "notifications/initialized": notified }));
  expect(seen.state).toBe("live");
  expect(seen.server.log[2].rpc.params).toEqual({});
});

test("quirk 10: Accept names both types", async () => {
  const seen = await probe((call) =>
    call.headers.accept === "application/json, text/event-stream" ? plainMcp()(call) : send(call, 406),
  );
  expect(seen.state).toBe("live");
});

function withSession(accepts) {
  let sessions = 0;
  return (call) => {
    if (call.verb === "DELETE") return send(call, 200);
    if (call.method === "initialize") {
      const headers = {
        "mcp-session-id": `secret-session-${++sessions}`,
        "set-cookie": "lb=secret-replica; Path=/",
      };
      return sendJson(call, 200, plainReply(call), headers);
    }
    const words = `No ${call.headers["mcp-session-id"]} for ${call.headers.cookie}`;
    (accepts(call.headers, sessions) ? plainMcp() : failing(404, -32001, words))(call);
  };
}

test.each([
  ["a balancer's cookie is echoed", ({ cookie }) => cookie === "lb=secret-replica", "live", 1],
  ["a lost session is started once more", (_, sessions) => sessions === 2, "live", 2],
  ["a session lost twice is broken", () => false, "broken", 2],
])("quirk 11: %s", async (_, accepts, state, sessions) => {
  const seen = await probe(withSession(accepts));
  const times = (method) => seen.sent.filter((sent) => sent === method).length;
  expect([seen.state, times("initialize"), times("DELETE")]).toEqual([state, sessions, sessions]);
  expect(JSON.stringify([seen.observation, seen.verdict])).not.toContain("secret");
});

test("a session is closed even when the list never comes", async () => {
  const sessions = withSession(() => true);
  const seen = await probe((call) => call.method === "tools/list" || sessions(call), {
    options: { timeoutMs: 4000 },
  });
  expect([seen.state, seen.sent.at(-1)]).toEqual(["broken", "DELETE"]);
});

const modernOnly =
  (delayMs = 0) =>
  async (call) => {
    if (call.method === "initialize")
      return failing(400, -32022, "Unsupported", { supported: ["2026-07-28"] })(call);
    if (call.method === "server/discover") await pause(delayMs);
    sendJson(
      call,
      200,
      resultFor(call, { supportedVersions: ["2026-07-28"], capabilities: { tools: {} }, tools: [] }),
    );
  };

test("a modern-only server that outlasts discover's short timer is asked again", async () => {
  const seen = await probe(modernOnly(1800));
  expect([seen.state, seen.dialect]).toEqual(["live", "modern"]);
});

test.each([
  ["legacy", "modern", modernOnly()],
  ["modern", "legacy", plainMcp()],
  ["sse", "legacy", plainMcp()],
  ["legacy", "sse", oldTransport()],
])("a server that moved from %s to %s is followed in the same round", async (dialect, now, handler) => {
  const seen = await probe(handler, { target: { dialect } });
  expect([seen.state, seen.dialect]).toEqual(["live", now]);
});

test("a discover that stops being answered is not waited for again next round", async () => {
  const more = { target: { dialect: "modern" }, options: { timeoutMs: 400 } };
  expect((await probe(except({ "server/discover": silent }), more)).dialect).toBeNull();
});

test("latency leaves out a failed try in another era", async () => {
  const slowRefusal = (call) => pause(1600).then(() => send(call, 400));
  const server = await start(except({ "server/discover": slowRefusal }));
  expect((await probeUrl(server.url(), { options: { timeoutMs: 9000 } })).latencyMs).toBeLessThan(1500);
});
