import { once } from "node:events";
import { createServer } from "node:net";
import { typedUrl } from "@mcp-trust/core";
import { proxyFor, proxyFrom, Visit } from "@mcp-trust/egress";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { serveProxy } from "@mcp-trust/testkit/proxy";
import { freePort } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { measure } from "../src/index.ts";
import { certificate, egress, start } from "./helpers.ts";

const login = { user: "corp\\ann", password: "p@ss/w:rd%" };

async function startProxy(options?) {
  const proxy = await serveProxy(options);
  onTestFinished(proxy.close);
  return proxy;
}

const through = (env, url, more = {}) =>
  measure(typedUrl(url), { timeoutMs: 3000, egress: { ...egress, proxy: proxyFrom(env) }, ...more });

test.each([
  ["https://a.example/", "", "secure"],
  ["http://a.example/", "", "plain"],
  ["http://a.localhost/", "", "plain"],
  ["http://localhost:3000/", "", undefined],
  ["https://127.0.0.2/", "", undefined],
  ["http://[::1]/", "", undefined],
  ["https://a.example/", "*", undefined],
  ["https://a.example/", "b.test, EXAMPLE", undefined],
  ["https://a.example./", ".example", undefined],
  ["https://a.example/", "*.example.", undefined],
  ["https://aexample/", "example", "secure"],
  ["https://a.example/", "a.example:443", undefined],
  ["https://a.example/", "a.example:8443", "secure"],
  ["https://10.1.2.3/", "10.0.0.0/8", undefined],
  ["https://a.example/", "10.0.0.0/8,<local>,.", "secure"],
  ["https://[fd00::1]/", "fd00::1", undefined],
  ["https://[fd00::1]:8443/", "[fd00::1]:8443", undefined],
])("%s with NO_PROXY=%s takes the proxy %s", (url, NO_PROXY, expected) => {
  const env = { https_proxy: "secure", HTTPS_PROXY: "outranked", HTTP_PROXY: "plain", NO_PROXY };
  expect(proxyFor(new URL(url), proxyFrom(env))).toBe(expected);
});

test.each([
  ["https through http", { certificate }, {}],
  ["http through http", {}, {}],
  ["https through https", { certificate }, { certificate }],
])("%s, with a login that the server never sees", async (_, serverOptions, proxyOptions) => {
  const [server, proxy] = [
    await start(plainMcp(), serverOptions),
    await startProxy({ login, ...proxyOptions }),
  ];
  expect((await through(proxy.env, server.url())).verdict.state).toBe("live");
  expect(new Set(proxy.asked)).toEqual(new Set([`a.test.localhost:${server.port}`]));
  expect(server.log.filter(({ headers }) => headers["proxy-authorization"])).toEqual([]);
});

async function rawProxy(onRequest) {
  const server = createServer((socket) => socket.on("error", () => {}).once("data", () => onRequest(socket)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

const OPENED = "HTTP/1.1 200 OK\r\n\r\n";
test.each([
  ["is down", async () => `http://u:hunter22@127.0.0.1:${await freePort()}`, /proxy at .* was refused/],
  ["wants a login", async () => (await startProxy({ login })).url.replace("p%40", "hunter22"), /HTTP 407/],
  ["forbids it", async () => Object.assign(await startProxy(), { failWith: 403 }).url, /HTTP 403/],
  ["is SOCKS", () => "socks5://u:hunter22@127.0.0.1:1", /HTTPS_PROXY must be/],
  ["is misspelt", () => "http://u:12/hunter22@127.0.0.1:1", /HTTPS_PROXY must be/],
  ["speaks no HTTP", () => rawProxy((socket) => socket.end("hello\r\n\r\n")), /proxy at .* failed/],
  ["is silent", () => rawProxy(() => {}), /proxy/],
  ["opens a tunnel and drops it", () => rawProxy((socket) => socket.end(OPENED)), /proxy/],
  ["opens a tunnel to nowhere", () => rawProxy((socket) => socket.write(OPENED)), /proxy/],
])("a proxy that %s gives no grade", async (_, proxyUrl, reason) => {
  const server = await start(plainMcp());
  const result = await through({ HTTPS_PROXY: await proxyUrl() }, server.url(), { timeoutMs: 500 });
  expect(result.verdict).toMatchObject({ state: "unknown", grading: null });
  expect(result.verdict.reason).toMatch(reason);
  expect(JSON.stringify(result.observation)).not.toContain("hunter22");
  expect(server.log).toEqual([]);
});

test("the proxy is asked for a typed origin unvetted, and for another only once it is vetted", async () => {
  const proxy = Object.assign(await startProxy(), { failWith: 403 });
  const addresses = { "inner.test": ["10.0.0.1"], "public.test": ["93.184.216.34"] };
  const resolve = async (host) => addresses[host];
  const options = { ...egress, onlyNet: [], resolve, trustedOrigin: "https://typed.test:9" };
  const visit = new Visit({ ...options, proxy: proxyFrom(proxy.env) });
  onTestFinished(() => visit.close());
  const kinds = [];
  for (const url of [
    "https://typed.test:9",
    "https://inner.test",
    "https://public.test",
    "http://public.test",
  ]) {
    const request = { method: "GET", signal: new AbortController().signal };
    kinds.push(await visit.request(new URL(url), request).catch(({ kind }) => kind));
  }
  expect(kinds).toEqual(["proxy", "barred", "proxy", "proxy"]);
  expect(proxy.asked).toEqual(["typed.test:9", "public.test:443", "93.184.216.34:80"]);
});

test("an untrusted certificate mentions NODE_EXTRA_CA_CERTS", async () => {
  const server = await start(plainMcp());
  const { verdict } = await through({}, server.url(), { egress: { ...egress, trust: undefined } });
  const { fix } = verdict.findings.find(({ id }) => id === "tls_failed");
  for (const text of [verdict.reason, fix]) expect(text).toContain("NODE_EXTRA_CA_CERTS");
});
