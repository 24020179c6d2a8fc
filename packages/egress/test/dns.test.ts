import { createSocket } from "node:dgram";
import { once } from "node:events";
import { deadline } from "@mcp-trust/core";
import ipaddr from "ipaddr.js";
import { expect, onTestFinished, test } from "vitest";
import { parseNetwork } from "../src/addresses.ts";
import { dnsResolver } from "../src/dns.ts";
import { vet } from "../src/guard.ts";

// `vet` opens no socket to what it vets, and the only name server asked is the test's own.

const AAAA = 28;
const HEADER_LENGTH = 12;

/** Answers with these addresses. A query for a family that has none is dropped. */
async function nameServer(v4, v6) {
  const socket = createSocket("udp4").on("message", (query, peer) => {
    const question = query.subarray(0, query.indexOf(0, HEADER_LENGTH) + 5);
    const type = question.readUInt16BE(question.length - 4);
    const address = type === AAAA ? v6 : v4;
    if (address === null) return;
    const bytes = ipaddr.parse(address).toByteArray();
    const record = [0xc0, HEADER_LENGTH, 0, type, 0, 1, 0, 0, 0, 60, 0, bytes.length, ...bytes];
    const reply = Buffer.concat([question, Buffer.from(record)]);
    reply.set([0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0], 2);
    socket.send(reply, peer.port, peer.address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  return dnsResolver([`127.0.0.1:${socket.address().port}`]);
}

async function vetted(v4, v6, onlyNet = []) {
  const policy = { onlyNet: onlyNet.map(parseNetwork), resolve: await nameServer(v4, v6) };
  // The resolver itself gives up on a dropped query only after this.
  const { signal, clear } = deadline(2500);
  return vet(new URL("https://a.example/"), policy, signal)
    .catch((error) => `${error.kind}: ${error.message}`)
    .finally(clear);
}

test.each(["64:ff9b::", "64:ff9b:1::"])(
  "under DNS64 with %s, the embedded address is judged",
  async (prefix) => {
    expect(await vetted("8.8.4.4", `${prefix}808:404`)).toEqual(["8.8.4.4", `${prefix}808:404`]);
    expect(await vetted("8.8.4.4", `${prefix}a00:1`)).toBe("barred: its address is not public (private)");
    expect(await vetted("8.8.4.4", `${prefix}7f00:1`)).toBe("barred: its address is not public (loopback)");
    expect(await vetted("8.8.4.4", `${prefix}808:404`, ["8.8.4.0/24"])).toHaveLength(2);
    expect(await vetted("8.8.4.4", `${prefix}808:808`, ["8.8.4.0/24"])).toMatch(/outside only-net/);
  },
);

test("an IPv4 address that may lie elsewhere in the IPv6 one is not trusted", async () => {
  expect(await vetted("8.8.4.4", "64:ff9b:1:a00:0:100:808:404")).toMatch(/^barred/);
});

test.each([
  ["AAAA", "8.8.4.4", null],
  ["A", null, "2606:4700::1"],
])("when the %s query is dropped, the other answer is used", async (_, v4, v6) => {
  expect(await vetted(v4, v6)).toEqual([v4 ?? v6]);
});
