import { once } from "node:events";
import { constants, createSecureServer } from "node:http2";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { sendJson } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import {
  authority,
  certificate,
  event,
  except,
  oldTransport,
  probeUrl,
  replying,
  STREAM,
} from "./helpers.ts";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `https://a.test.localhost:${server.address().port}/mcp`;
}

function http2Server(handler, options = {}) {
  const seen = [];
  const server = createSecureServer({ ...certificate, ...options }, async (req, res) => {
    const rpc = JSON.parse((await text(req).catch(() => "")) || "{}");
    const url = new URL(req.url, "https://a.test.localhost");
    seen.push({ method: rpc.method, version: req.httpVersion });
    handler({ req, res, rpc, url, verb: req.method, method: rpc.method ?? null, headers: req.headers });
  });
  return { server, seen };
}

async function probe(handler, options = {}, timeoutMs = 5000) {
  const { server, seen } = http2Server(handler, options);
  return { ...(await probeUrl(await listen(server), { options: { timeoutMs } })), seen };
}

const sessionOf = ({ req }) => req.stream.session;
const long = {
  tools: Array.from({ length: 2000 }, (_, n) => tool(`t${n}`, "Reads a tide table. ".repeat(9))),
};

test.each([
  ["answers in JSON", plainMcp()],
  ["answers in SSE", replying(({ res }, reply) => res.writeHead(200, STREAM).end(event(reply)))],
  ["leaves its streams open", replying(({ res }, reply) => res.writeHead(200, STREAM).write(event(reply)))],
  ["speaks HTTP+SSE", oldTransport()],
  [
    "ends a long answer with trailers",
    replying(({ res }, reply) => {
      res.writeHead(200, { "content-type": "application/json" }).addTrailers({ "server-timing": "total" });
      res.end(JSON.stringify(reply));
    }, long),
  ],
  [
    "sends GOAWAY before each answer",
    (call) => {
      sessionOf(call).goaway();
      setTimeout(plainMcp(), 5, call);
    },
  ],
  [
    "closes the connection after each answer",
    (call) => {
      const session = sessionOf(call);
      call.res.on("close", () => session.destroy());
      plainMcp()(call);
    },
  ],
])("a server with only HTTP/2 that %s is live", async (_, handler) => {
  const { state, tls, verdict } = await probe(handler);
  expect([state, verdict.reason]).toEqual(["live", "The handshake worked and its tool list is public."]);
  expect(tls.problem).toBe(null);
});

test("a stream that is refused on a kept connection is sent again", async () => {
  let refusals = 0;
  const refuseOnce = (call) =>
    refusals++ ? plainMcp()(call) : call.req.stream.close(constants.NGHTTP2_REFUSED_STREAM);
  expect((await probe(except({ "tools/list": refuseOnce }))).state).toBe("live");
});

test.each([
  ["resets each stream", ({ req }) => req.stream.close(constants.NGHTTP2_INTERNAL_ERROR), /stream was reset/],
  ["cancels each stream", ({ req }) => req.stream.close(constants.NGHTTP2_CANCEL), /closed before/],
  [
    "resets a stream in mid-answer",
    ({ req, res }) =>
      res.writeHead(200, STREAM).write("data: {", () => req.stream.destroy(new Error("reset"))),
    /stream was reset/,
  ],
  [
    "sends GOAWAY with an error",
    (call) => sessionOf(call).goaway(constants.NGHTTP2_INTERNAL_ERROR),
    /HTTP\/2/,
  ],
  ["hangs up", (call) => sessionOf(call).destroy(), /closed before/],
  ["never answers", () => {}, /in time/],
])("a server with only HTTP/2 that %s is unreachable", async (name, handler, why) => {
  const { state, verdict } = await probe(handler, {}, name === "never answers" ? 300 : 5000);
  expect(state).toBe("unreachable");
  expect(JSON.stringify(verdict)).toMatch(why);
});

test("an answer over the cap is unknown", async () => {
  expect((await probe((call) => sendJson(call, 200, { result: "x".repeat(600_000) }))).state).toBe("unknown");
});

test("a bad certificate is named, and nothing is sent", async () => {
  const { tls, seen } = await probe(plainMcp(), await authority.issue(["other.example"]));
  expect([tls.problem, seen]).toEqual(["wrong_name", []]);
});

test("a server with both protocols gets HTTP/1.1", async () => {
  const { state, seen } = await probe(plainMcp(), { allowHTTP1: true });
  expect([state, ...new Set(seen.map(({ version }) => version))]).toEqual(["live", "1.1"]);
});

test("a server that lets the handshake pass and then speaks only HTTP/2 is live", async () => {
  const { server } = http2Server(plainMcp());
  const emptySettingsFrame = Buffer.from([0, 0, 0, 4, 0, 0, 0, 0, 0]);
  const withoutAlpn = createTlsServer(certificate, (socket) =>
    socket.on("error", () => {}).end(emptySettingsFrame),
  );
  let connections = 0;
  const front = createServer((socket) => (connections++ ? server : withoutAlpn).emit("connection", socket));
  expect((await probeUrl(await listen(front))).state).toBe("live");
});

test("a server with neither protocol is unreachable, and says so", async () => {
  const { state, verdict } = await probeUrl(
    await listen(createTlsServer({ ...certificate, ALPNProtocols: ["imap"] })),
  );
  expect(state).toBe("unreachable");
  expect(JSON.stringify(verdict)).toContain("neither HTTP/1.1 nor HTTP/2");
});
