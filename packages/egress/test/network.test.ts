import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, Socket } from "node:net";
import { deadline } from "@mcp-trust/core";
import { send, serve } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { dial } from "../src/dial.ts";
import { dnsResolver } from "../src/dns.ts";
import { parseNetwork, Visit } from "../src/index.ts";

const { signal } = new AbortController();

/** A socket that goes nowhere: it only reports what the test tells it to. */
function pretend(afterMs: number, code?: string) {
  const socket = new Socket();
  const report = () =>
    code ? socket.emit("error", Object.assign(new Error(code), { code })) : socket.emit("connect");
  setTimeout(() => socket.destroyed || report(), afterMs);
  return socket;
}

test("quirk 37: a slow IPv4 connection survives a dead IPv6 attempt", async () => {
  const slow = pretend(600);
  const open = (address) => (address === "::1" ? pretend(0, "ECONNREFUSED") : slow);
  expect(await dial(["127.0.0.1", "::1"], 1, signal, open)).toBe(slow);
});

test.each([
  ["quirk 38: only IPv6, which we lack", ["::1"], "ENETUNREACH", "ours"],
  ["no file descriptor left", ["127.0.0.1"], "EMFILE", "ours"],
  ["a refusal over IPv6", ["::1"], "ECONNREFUSED", "connection"],
])("%s", async (_, addresses, code, kind) => {
  await expect(dial(addresses, 1, signal, () => pretend(0, code))).rejects.toMatchObject({ kind });
});

test("the deadline ends a connection attempt that hangs", async () => {
  await expect(dial(["127.0.0.1"], 1, deadline(50).signal, () => new Socket())).rejects.toMatchObject({
    kind: "timeout",
  });
});

test("the vetted address is the one dialled, and each new connection is vetted again", async () => {
  const server = await serve((call) => send(call, 200, "", { connection: "close" }));
  const answers = [["127.0.0.1"], ["127.0.0.2"]];
  const dialled = [];
  const visit = new Visit({
    userAgent: "test",
    onlyNet: [parseNetwork("127.0.0.1")],
    resolve: async () => answers.shift() ?? ["127.0.0.2"],
    openSocket: (host, port) => dialled.push(host) && connect(port, "127.0.0.1"),
  });
  onTestFinished(() => [visit, server].map((one) => one.close()));
  const get = () => visit.request(new URL(server.url("/", "rebinding.example")), { method: "GET", signal });
  await (await get()).close();
  await expect(get()).rejects.toMatchObject({ kind: "barred" });
  expect(dialled).toEqual(["127.0.0.1"]);
});

async function nameServer(responseCode: number) {
  const socket = createSocket("udp4").on("message", (query, peer) => {
    query.writeUInt16BE(0x8180 | responseCode, 2);
    socket.send(query, peer.port, peer.address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  return dnsResolver([`127.0.0.1:${socket.address().port}`]);
}

test.each([
  ["an unknown name is theirs", 3, "dns"],
  ["a resolver that refuses us is ours", 5, "ours"],
])("DNS: %s", async (_, code, kind) => {
  await expect((await nameServer(code))("gone.example", signal)).rejects.toMatchObject({ kind });
});
