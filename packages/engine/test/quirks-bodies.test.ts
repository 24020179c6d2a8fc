import { brotliCompressSync, gzipSync } from "node:zlib";
import { plainMcp, plainReply, resultFor, tool } from "@mcp-trust/testkit/mcp";
import { send, sendJson } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { event, except, failing, oldTransport, probe, probeUrl, replying, STREAM, start } from "./helpers.ts";

const redirect = (status, location) => (call) => send(call, status, "", { location });

test.each([301, 302, 307, 308])("quirk 13: a %i to a slash repeats the POST, once", async (status) => {
  const seen = await probe((call) =>
    (call.url.pathname === "/mcp/" ? plainMcp() : redirect(status, "/mcp/"))(call),
  );
  expect(seen.state).toBe("live");
  expect(
    seen.server.log.filter(({ url, method }) => url.pathname === "/mcp" && method === "tools/list"),
  ).toEqual([]);
});

test("quirk 13: an upgrade to https on the same host is followed, and plain http still costs", async () => {
  const secure = await start(plainMcp());
  const plain = await start(redirect(301, secure.url()), {});
  const seen = await probeUrl(plain.url());
  expect([seen.state, seen.verdict.grading.score]).toEqual(["live", 65]);
});

test("quirk 14: a downgrade is tried on https", async () => {
  const seen = await probe((call) =>
    (call.url.pathname === "/real" ? plainMcp() : redirect(307, `http://${call.url.hostname}/real`))(call),
  );
  expect(seen.state).toBe("live");
  expect(seen.verdict.findings).toContainEqual(
    expect.objectContaining({ id: "redirect_downgrade", level: "warn" }),
  );
});

test("a redirect to another origin is not followed, and a loop ends after three", async () => {
  const other = await start(plainMcp());
  expect((await probe(redirect(307, other.url()))).state).toBe("unknown");
  expect(other.log).toEqual([]);
  const loop = await probe(redirect(307, "/mcp"), { target: { dialect: "legacy" } });
  expect([loop.state, loop.sent.length]).toEqual(["unknown", 4]);
});

const json = JSON.stringify;
const body = (make, headers) => replying((call, reply) => call.res.writeHead(200, headers).end(make(reply)));
const leftOpen = (make, headers) =>
  replying((call, reply) => call.res.writeHead(200, headers).write(make(reply)));
const JSON_TYPE = { "content-type": "application/json" };
const log = { jsonrpc: "2.0", method: "notifications/message", params: {} };

test.each([
  ["15: CRLF", body((r) => event(r, "\r\n"), STREAM)],
  ["15: CR alone", body((r) => event(r, "\r"), STREAM)],
  ["16: a priming event", body((r) => `id: 1\nretry: 500\ndata:\n\n${event(r)}`, STREAM)],
  [
    "16: heartbeats",
    body((r) => `: hi\n\ndata: {"beat":1}\n\ndata: ping\n\n${event(log)}${event(r)}`, STREAM),
  ],
  ["16: no event line", body((r) => `data: ${json(r)}\n\n`, STREAM)],
  ["16: data over several lines", body((r) => `${json(r, null, 1).replace(/^/gm, "data: ")}\n\n`, STREAM)],
  ["16: a reply to another id first", body((r) => event({ ...r, id: 99, result: {} }) + event(r), STREAM)],
  ["17: a stream that never closes", leftOpen(event, STREAM), "stream_left_open"],
  ["17: no line end after the reply", leftOpen((r) => `data: ${json(r)}`, STREAM), "stream_left_open"],
  ["17: JSON that never closes", leftOpen(json, JSON_TYPE), "stream_left_open"],
  ["20: a charset", body(json, { "content-type": "Application/JSON; charset=utf-8" })],
  [
    "20: gzip",
    body((r) => gzipSync(json(r)), { ...JSON_TYPE, "content-encoding": "gzip" }),
    "unasked_compression",
  ],
  ["20: brotli", body((r) => brotliCompressSync(event(r)), { ...STREAM, "content-encoding": "br" })],
  ["20: a BOM", body((r) => `\ufeff${json(r)}`, JSON_TYPE), "byte_order_mark"],
  ["20: JSON labelled as a stream", body(json, STREAM), "wrong_content_type"],
  ["20: a stream labelled as text", body(event, { "content-type": "text/plain" }), "wrong_content_type"],
  ["21: the id as text", body((r) => json({ ...r, id: String(r.id) }), JSON_TYPE), "id_mismatch"],
  ["21: a batch", body((r) => json([log, r]), JSON_TYPE)],
  [
    "22: jsonrpc last",
    body(({ jsonrpc, ...r }) => json({ pad: "x".repeat(200_000), ...r, jsonrpc }), JSON_TYPE),
  ],
])("quirk %s is live", async (_, handler, finding = "tools_readable_without_auth") => {
  const seen = await probe(handler);
  expect([seen.state, seen.list.tools]).toEqual(["live", [tool("echo")]]);
  expect(seen.findings).toContain(finding);
  expect(seen.server.log.every(({ headers }) => headers["accept-encoding"] === "identity")).toBe(true);
  expect(seen.server.log.every(({ rpc }) => rpc.id === undefined || Number.isInteger(rpc.id))).toBe(true);
});

test("quirk 18: an empty stream for the list is broken, not zero tools", async () => {
  const seen = await probe(except({ "tools/list": (call) => send(call, 200, "", STREAM) }));
  expect([seen.state, seen.verdict.tools]).toEqual(["broken", null]);
});

test("quirk 19: the old transport is live, and its stream is closed", async () => {
  const seen = await probe(oldTransport());
  expect([seen.state, seen.dialect]).toEqual(["live", "sse"]);
  await expect.poll(() => seen.server.log.every(({ endedAt }) => endedAt !== null)).toBe(true);
});

test("quirk 19: an endpoint event for another origin is never followed", async () => {
  const other = await start(plainMcp());
  const seen = await probe(oldTransport(other.url("/messages?sessionId=abcdef123456")));
  expect([seen.state, other.log]).toEqual(["broken", []]);
  expect(JSON.stringify(seen.observation)).not.toContain("abcdef123456");
});

test("quirk 19: a server that opens its stream on POST too is recognised", async () => {
  const sse = oldTransport();
  const seen = await probe((call) => sse(call.url.search ? call : { ...call, verb: "GET" }));
  expect([seen.state, seen.dialect]).toEqual(["live", "sse"]);
});

test("quirk 22: a body cut at our cap is not judged", async () => {
  const seen = await probe(body((r) => json({ pad: "x".repeat(300_000), ...r }), JSON_TYPE));
  expect([seen.state, seen.verdict.grading]).toEqual(["unknown", null]);
});

const pages = (pageAt) =>
  except({ "tools/list": (call) => sendJson(call, 200, resultFor(call, pageAt(call.rpc.params.cursor))) });
const [a, b] = [tool("a"), tool("b")];

test.each([
  ["23: a null cursor ends the list", () => ({ tools: [a], nextCursor: null }), [a], true],
  ["24: the same page behind an empty cursor counts once", () => ({ tools: [a], nextCursor: "" }), [a], true],
  [
    "24: an empty cursor is followed",
    (at) => (at === "" ? { tools: [b] } : { tools: [a], nextCursor: "" }),
    [a, b],
    true,
  ],
  [
    "24: a cursor that leads nowhere cuts the list short",
    () => ({ tools: [a], nextCursor: "2" }),
    [a],
    false,
  ],
  [
    "24: namesakes on two pages both count",
    (at) => (at ? { tools: [a, b] } : { tools: [a], nextCursor: "2" }),
    [a, a, b],
    true,
  ],
])("quirk %s", async (_, pageAt, tools, complete) => {
  const seen = await probe(pages(pageAt));
  expect([seen.state, seen.list.tools, seen.list.complete]).toEqual(["live", tools, complete]);
  expect(seen.verdict.tools !== null).toBe(complete);
});

test("quirk 25: no tools capability and -32601 is live with none", async () => {
  const initialize = (call) =>
    sendJson(call, 200, resultFor(call, { protocolVersion: "2025-06-18", capabilities: {} }));
  const refusal = failing(200, -32601, "Method not found");
  expect((await probe(except({ initialize, "tools/list": refusal }))).verdict).toMatchObject({
    state: "live",
    tools: { count: 0 },
  });
  expect((await probe(except({ "tools/list": refusal }))).state).toBe("broken");
});

test("a stream that hangs up after an event id is resumed", async () => {
  let held = null;
  const hangUp = (call) => {
    held = plainReply(call);
    send(call, 200, "id: e7\nretry: 10\ndata:\n\n", STREAM);
  };
  const resume = (call) => send(call, 200, call.headers["last-event-id"] === "e7" ? event(held) : "", STREAM);
  expect((await probe(except({ "tools/list": hangUp, GET: resume }))).state).toBe("live");
});

test("a ping whose id collides with ours is answered, not taken for the reply", async () => {
  let finish = null;
  const ping = (call) => {
    call.res.writeHead(200, STREAM).write(event({ jsonrpc: "2.0", id: call.rpc.id, method: "ping" }));
    finish = () => call.res.end(event(plainReply(call)));
  };
  const pong = (call) => {
    send(call, 202);
    finish();
  };
  expect((await probe(except({ "tools/list": ping, POST: pong }))).list.tools).toEqual([tool("echo")]);
});
