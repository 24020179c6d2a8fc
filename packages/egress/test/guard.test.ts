import { describe, expect, test } from "vitest";
import { holdsNoPublicAddress, parseNetwork } from "../src/addresses.ts";
import { vet } from "../src/guard.ts";

// `vet` opens no socket, and every name here is answered by the test.
const verdict = (url, policy = {}, answers = ["93.184.216.34"]) =>
  vet(
    new URL(url),
    { onlyNet: [], resolve: async () => answers, ...policy },
    new AbortController().signal,
  ).catch((error) => `${error.kind}: ${error.message}`);

const BARRED = `0.0.0.0 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 169.254.169.254 172.16.0.0
  172.31.255.255 192.0.0.1 192.0.2.1 192.168.0.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1
  ::ffff:10.0.0.1 ::ffff:8.8.8.8 64:ff9b::a00:1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd00:ec2::254 fe80::1 ff02::1`;
const PUBLIC = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 2606:4700::1";
const asHost = (address) => (address.includes(":") ? `[${address}]` : address);

test.each(BARRED.split(/\s+/))("%s is barred, as a literal and among DNS answers", async (address) => {
  expect(await verdict(`https://${asHost(address)}/`)).toMatch(/^barred: .*not public/);
  expect(await verdict("https://a.example/", {}, ["93.184.216.34", address])).toMatch(/^barred/);
});

test.each(PUBLIC.split(" "))("%s is allowed", async (address) => {
  expect(await verdict(`https://${asHost(address)}/`)).toEqual([address]);
});

test.each([
  "http://2130706433/",
  "http://0x7f.1/",
  "https://localhost/",
  "https://a.localhost./",
  "https://a.example:22/",
  "ftp://a.example/",
  "https://user:pw@a.example/",
  "https://hooks.slack.com/services/x",
  "https://canary.discord.com./api/webhooks/1",
])("%s is barred", async (url) => {
  expect(await verdict(url)).toMatch(/^barred/);
});

describe("exceptions", () => {
  test("only-net allows its networks on any port, and nothing else", async () => {
    const policy = { onlyNet: [parseNetwork("127.0.0.1/32")] };
    expect(await verdict("http://x.localhost:9/", policy)).toEqual(["127.0.0.1"]);
    expect(await verdict("http://127.0.0.2/", policy)).toMatch(/outside only-net/);
    expect(await verdict("https://a.example/", { ...policy, trustedOrigin: "https://a.example" })).toMatch(
      /outside/,
    );
  });

  test("a typed origin may be private, and no other", async () => {
    const policy = { trustedOrigin: "http://10.0.0.5:9000" };
    expect(await verdict("http://10.0.0.5:9000/mcp", policy)).toEqual(["10.0.0.5"]);
    expect(await verdict("http://10.0.0.5:8080/mcp", policy)).toMatch(/^barred/);
  });

  test("a chat host is open to a notice alone, and not to a typed target", async () => {
    const url = "https://hooks.slack.com/services/x";
    const policy = { trustedOrigin: "https://hooks.slack.com", resolve: async () => ["10.0.0.5"] };
    expect(await verdict(url, policy)).toMatch(/^barred/);
    expect(await verdict(url, { ...policy, allowsWebhookHosts: true })).toEqual(["10.0.0.5"]);
  });

  test("an opted-out host is not even looked up", async () => {
    const policy = { isOptedOut: async (host) => host === "a.example", resolve: () => expect.unreachable() };
    expect(await verdict("https://A.example./", policy)).toMatch(/^barred/);
  });
});

test.each([
  ["127.0.0.1/32 10.1.0.0/16 ::1", true],
  ["10.0.0.0/7", false],
  ["127.0.0.1 0.0.0.0/0", false],
  ["::/0", false],
])("only-net %s holds no public address: %s", (text, expected) => {
  expect(holdsNoPublicAddress(text.split(" ").map(parseNetwork))).toBe(expected);
});
