import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { send, sendJson, serve } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { RegistryApi, walkRegistry } from "../src/index.ts";
import { RateLimit } from "../src/registry-api.ts";

async function walk(handler, since = null) {
  const server = await serve(handler);
  const api = new RegistryApi(
    server.url("/v0.1/servers", "127.0.0.1"),
    { onlyNet: [], userAgent: "test" },
    new AbortController().signal,
  );
  onTestFinished(() => [api, server].map((one) => one.close()));
  const batches = [];
  for await (const batch of walkRegistry(api, since)) batches.push(batch);
  const listings = batches.flatMap((batch) => batch.listings);
  return {
    batches,
    listings,
    current: listings.map(({ name, version, status }) => `${name} ${version} ${status}`),
    log: server.log,
  };
}

const URLS = ["https://a.example/mcp"];
const version = (name, number, official) => entry(name, URLS, { version: number }, official);
const old = { isLatest: false, updatedAt: "2026-01-01T00:00:00Z" };

test("each page is handed on as it comes, to an empty last one", async () => {
  const { batches } = await walk(registryOf(Array.from({ length: 200 }, (_, n) => entry(`a/${n}`, URLS))));
  expect(batches.map(({ listings }) => listings.length)).toEqual([100, 100, 0]);
});

const promoted = [
  version("a/x", "1.10.0", old),
  version("a/x", "1.9.0", old),
  version("a/x", "2.0.0", { status: "deleted", isLatest: false }),
];

test.each([
  [
    "superseded versions are passed over",
    [version("a/x", "1.0.0", old), version("a/x", "2.0.0")],
    ["a/x 2.0.0 active"],
  ],
  ["a deprecated one stays", [version("a/x", "1.0.0", { status: "deprecated" })], ["a/x 1.0.0 deprecated"]],
  ["quirk 48: with the latest deleted, the newest active one", promoted, ["a/x 1.10.0 active"]],
  [
    "an unreadable latest version does not let a deleted one speak for the name",
    [version("a/x", "1.0.0", { ...old, status: "deleted" }), entry("a/x", Array(101).fill(URLS[0]))],
    [],
  ],
  ["all deleted", [version("a/x", "1.0.0", { status: "deleted" })], ["a/x 1.0.0 deleted"]],
])("%s", async (_, rows, current) => {
  expect((await walk(registryOf(rows))).current).toEqual(current);
});

test("an incremental walk reads a name again when its latest version was deleted", async () => {
  const { current } = await walk(
    registryOf([version("a/still", "1.0.0", { updatedAt: old.updatedAt }), ...promoted]),
    "2026-06-01T00:00:00Z",
  );
  expect(current).toEqual(["a/x 1.10.0 active"]);
});

test("quirk 49: one odd entry spoils only itself, and a template is marked", async () => {
  const variables = { region: { default: "eu" }, key: { default: "abc", isSecret: true } };
  const remotes = ["https://{host}/mcp", "https://{region}.a.example/", "https://a.example/{key}", 7].map(
    (url) => ({ url, variables }),
  );
  const rows = [
    null,
    { server: {} },
    entry("a/odd", [], { remotes: "none" }),
    entry("a/fine", [], { repository: {}, remotes }),
  ];
  const { batches, listings } = await walk(registryOf(rows));
  expect(batches[0].odd.map(({ name }) => name)).toEqual([null, null, "a/odd"]);
  expect(listings[0].remotes.map(({ problem }) => problem)).toEqual(["template", null, "template"]);
});

test("a credential in a listed URL is kept nowhere", async () => {
  const [listing] = (await walk(registryOf([entry("a/x", ["https://a.example/?token=hunter2"])]))).listings;
  expect(JSON.stringify([listing.entry, listing.remotes[0].shown])).not.toContain("hunter2");
});

test("quirk 50: a 500, a page that is not JSON and a 429 are retried, the last after its Retry-After", async () => {
  const troubles = [
    (call) => send(call, 500),
    (call) => send(call, 200, "<html>"),
    (call) => send(call, 429, "", { "retry-after": "1" }),
  ];
  const { current, log } = await walk((call) => (troubles.shift() ?? registryOf([entry("a/x", URLS)]))(call));
  expect(current).toHaveLength(1);
  expect(log[3].startedAt - log[2].startedAt).toBeGreaterThan(990);
});

const padded = (name, length, official) => entry(name, URLS, { notes: "x".repeat(length) }, official);
const endless = (servers) => (call) =>
  sendJson(call, 200, { servers, metadata: { nextCursor: `${call.url.searchParams.get("cursor")}.` } });

test("a page of 18 MB is asked for in parts, and later pages are full again", async () => {
  const rows = Array.from({ length: 400 }, (_, n) => padded(`a/${n}`, n < 100 ? 180_000 : 0));
  const { listings, log } = await walk(registryOf(rows));
  const limits = log.map(({ url }) => Number(url.searchParams.get("limit")));
  expect([listings.length, limits]).toEqual([400, [100, 25, 25, 25, 25, 25, 50, 100, 100, 100]]);
});

test("a name whose versions are too large to read spoils only itself", async () => {
  const rows = [
    padded("a/x", 17_000_000, old),
    version("a/x", "2.0.0", { status: "deleted" }),
    entry("a/y", URLS),
  ];
  const { batches, current } = await walk(registryOf(rows), "2026-06-01T00:00:00Z");
  expect([current, batches.at(-1).odd]).toMatchObject([["a/y 1.0.0 active"], [{ name: "a/x" }]]);
});

test.each([
  ["a 404", (call) => send(call, 404), /HTTP 404/],
  [
    "a cursor that repeats",
    (call) => sendJson(call, 200, { servers: [], metadata: { nextCursor: "x" } }),
    /circle/,
  ],
  ["ever-new cursors with no rows", endless([]), /20 in a row held nothing new/],
  ["ever-new cursors with the same rows", endless([entry("a/x", URLS), null]), /held nothing new/],
  ["one entry over the page limit", registryOf([padded("a/x", 17_000_000)]), /one entry is over 16 MiB/],
])("%s ends the walk with its cause", async (_, handler, message) => {
  await expect(walk(handler)).rejects.toThrow(message);
});

test("the pace stays under 180 requests a minute after a burst under 540", () => {
  const limit = new RateLimit();
  const waits = Array.from({ length: 1000 }, () => limit.take(0));
  expect(waits.filter((wait) => wait === 0).length).toBeLessThan(540);
  expect(waits.filter((wait) => wait > 60_000 && wait <= 120_000).length).toBeLessThan(180);
});
