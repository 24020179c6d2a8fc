import { MINUTE, SECOND } from "@mcp-trust/core";
import { osvWith } from "@mcp-trust/testkit/osv";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { send, serve } from "@mcp-trust/testkit/server";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Osv, packageQuery, RegistryApi, walkRegistry } from "../src/index.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"], now: 0 }));
afterEach(() => void vi.useRealTimers());

const EGRESS = { onlyNet: [], userAgent: "test" };
const registry = registryOf(Array.from({ length: 150 }, (_, n) => entry(`a/${n}`, ["https://a.example/"])));

async function start(handler) {
  const server = await serve(handler);
  onTestFinished(server.close);
  return { base: server.url("", "127.0.0.1"), log: server.log };
}

async function countNames(base) {
  const wait = async (ms) => void vi.advanceTimersByTime(ms);
  const api = new RegistryApi(base, EGRESS, new AbortController().signal, { retryForMs: 5 * MINUTE, wait });
  onTestFinished(() => api.close());
  let names = 0;
  for await (const { listings } of walkRegistry(api, null)) names += listings.length;
  return names;
}

const secondPageFailsFor = (ms) => (call) =>
  call.url.searchParams.has("cursor") && Date.now() < ms ? send(call, 503) : registry(call);
const slowBy = (ms, handler) => (call) => [vi.advanceTimersByTime(ms), handler(call)];

test.each([
  ["503 for 6 s", secondPageFailsFor(6 * SECOND), 7],
  ["503 for 4 minutes", secondPageFailsFor(4 * MINUTE), 15],
  ["pages that take 55 s", slowBy(55 * SECOND, registry), 2],
])("a walk outlasts %s", async (_, handler, mostRequests) => {
  const { base, log } = await start(handler);
  expect(await countNames(base)).toBe(150);
  expect(log.length).toBeLessThanOrEqual(mostRequests);
});

test.each([
  ["a later page for minutes", secondPageFailsFor(Infinity), 5 * MINUTE],
  ["the first page for seconds", (call) => send(call, 503), 4 * SECOND],
])("a walk tries %s, then fails", async (_, handler, ms) => {
  await expect(countNames((await start(handler)).base)).rejects.toThrow("HTTP 503");
  expect(Math.floor(Date.now() / ms)).toBe(1);
});

test("an OSV batch that takes 35 s is sent once, and answered", async () => {
  const { base, log } = await start(slowBy(35 * SECOND, osvWith({})));
  const osv = new Osv(base, EGRESS);
  onTestFinished(() => osv.close());
  expect([await osv.query([packageQuery("npm", "a", "1.0.0")]), log.length]).toEqual([[[]], 1]);
});
