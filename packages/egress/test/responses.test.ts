import { once } from "node:events";
import { createServer } from "node:net";
import { pause } from "@mcp-trust/core";
import { expect, onTestFinished, test } from "vitest";
import { parseNetwork, Visit } from "../src/index.ts";

const OK = "HTTP/1.1 200 OK\r\n";
const HI = "Content-Length: 2\r\n\r\nhi";
const CHUNKED = "Transfer-Encoding: chunked\r\n\r\n";
const CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n";
const LONG = "x".repeat(30_000);

const sends = (bytes) => (socket) => socket.write(bytes);
const sendsAndCloses = (bytes) => (socket) => socket.end(bytes);

/** A server that gives every request the same raw answer, and a way to ask it within one visit. */
async function rawServer(answer, userAgent = "test") {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket);
    socket.on("error", () => {}).on("data", () => answer(socket));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const visit = new Visit({ userAgent, onlyNet: [parseNetwork("127.0.0.1")] });
  onTestFinished(() => [visit, server].map((one) => one.close()));
  const url = new URL(`http://127.0.0.1:${server.address().port}/`);
  const get = async (timeoutMs = 5000) => {
    const response = await visit.request(url, { method: "GET", signal: AbortSignal.timeout(timeoutMs) });
    // A late reader: what the server does next must not cost it the body.
    await pause(20);
    return [response.status, await response.text(100_000).finally(() => response.close())];
  };
  return { get, sockets };
}

test.each([
  ["100 Continue, unasked", sends(CONTINUE + OK + HI), 200, "hi", 1],
  [
    "early hints, then 100 Continue",
    sends(`HTTP/1.1 103 Hints\r\nLink: <a>\r\n\r\n${CONTINUE}${OK}${HI}`),
    200,
    "hi",
    1,
  ],
  ["a body that quotes a 100", sendsAndCloses(`${OK}\r\n${CONTINUE}`), 200, CONTINUE, 2],
  ["no reason phrase", sends(`HTTP/1.1 200\r\n${HI}`), 200, "hi", 1],
  ["an offer to upgrade", sends(`${OK}Upgrade: h2\r\nConnection: Upgrade\r\n${HI}`), 200, "hi", 1],
  ["60 KB of headers", sends(`${OK}X: ${LONG}${LONG}\r\n${HI}`), 200, "hi", 1],
  ["HTTP/1.0 with no length", sendsAndCloses("HTTP/1.0 200 OK\r\n\r\nhi"), 200, "hi", 2],
  ["more bytes than its length", sends(`${OK}${HI} there`), 200, "hi", 2],
  ["204 with a length", sends("HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\n"), 204, "", 2],
  [
    "a close that was not announced",
    sendsAndCloses(`${OK}Content-Length: 30000\r\n\r\n${LONG}`),
    200,
    LONG,
    2,
  ],
])("is read, twice in a row: %s", async (_, answer, status, body, connections) => {
  const { get, sockets } = await rawServer(answer);
  expect(await get()).toEqual([status, body]);
  expect(await get()).toEqual([status, body]);
  expect(sockets).toHaveLength(connections);
});

test("a request is sent again when the kept connection closes under it", async () => {
  const answered = new Set();
  const { get } = await rawServer((socket) =>
    answered.has(socket) ? socket.destroy() : answered.add(socket) && socket.write(OK + HI),
  );
  await get();
  expect(await get()).toEqual([200, "hi"]);
});

const NOT_HTTP = { kind: "not_http", message: "the answer is not valid HTTP" };
const CLOSED = { kind: "connection", message: "the connection was closed before the answer was whole" };

test.each([
  ["another protocol", sends("SSH-2.0-OpenSSH\r\n"), NOT_HTTP],
  ["bare LF", sends("HTTP/1.1 200 OK\nContent-Length: 2\n\nhi"), NOT_HTTP],
  ["two lengths", sends(`${OK}Content-Length: 2\r\n${HI}`), NOT_HTTP],
  ["a status under 100", sends(`HTTP/1.1 099 Odd\r\n${HI}`), NOT_HTTP],
  [
    "90 KB of headers",
    sends(`${OK}X: ${LONG.repeat(3)}\r\n${HI}`),
    { kind: "cap", message: "the headers are too large" },
  ],
  ["no answer", sendsAndCloses(""), CLOSED],
  ["half the headers", sendsAndCloses(`${OK}Content-Length: 2\r\nX`), CLOSED],
  [
    "fewer bytes than its length",
    sendsAndCloses(`${OK}Connection: close\r\nContent-Length: 9\r\n\r\nhi`),
    CLOSED,
  ],
  ["no last chunk", sendsAndCloses(`${OK}Connection: close\r\n${CHUNKED}2\r\nhi\r\n`), CLOSED],
  ["a broken chunk", sends(`${OK}${CHUNKED}zz\r\n`), CLOSED],
])("fails by name: %s", async (_, answer, failure) => {
  await expect((await rawServer(answer)).get()).rejects.toMatchObject(failure);
});

test("a body that our deadline cuts short is never taken for whole", async () => {
  await expect((await rawServer(sends(`${OK}\r\nhi`))).get(200)).rejects.toMatchObject({ kind: "timeout" });
});

test("a header that cannot be sent is our failure", async () => {
  await expect((await rawServer(sends(OK + HI), "two\nlines")).get()).rejects.toMatchObject({ kind: "ours" });
});
