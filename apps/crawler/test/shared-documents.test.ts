import { emptyIndex, type TestDatabase } from "@mcp-trust/testkit/empty-index";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claim, listHosts } from "../../../packages/store/test/rig.ts";
import { documentCache, sharedReads } from "../src/round/lookups.ts";

let index: TestDatabase;
const claims = [];
beforeAll(async () => {
  index = await emptyIndex();
  await listHosts(index.db, ["a.test", "b.test"]);
  claims.push(await claim(index.db, "a.test"), await claim(index.db, "b.test"));
});
afterAll(() => index.close());

const miss = { url: "https://c.test/x", why: "HTTP 404", isSure: true, kind: 404 };
const head = { url: "https://c.test/", status: 200, headers: { etag: "1" }, tls: null, isFiltered: false };

test.each([
  ["catalog-search", { places: [{ url: "https://c.test/c", route: "link_header" }], misses: [miss] }],
  ["document", { ...head, body: { kind: "json", value: { entries: [] }, leaks: [] } }],
])("a %s is shared only by the card reader, and only in its own shape", async (what, value) => {
  const key = new URL(`https://c.test/#${what}`);
  const [writer, reader] = claims.map((held) => sharedReads(index.db, held));
  await documentCache(index.db, claims[0]).set(key, value);
  expect(await reader.get(key)).toBeUndefined();

  await writer.set(key, value);
  expect(await reader.get(key)).toEqual(value);
  await writer.set(key, { places: 7, body: null });
  expect(await reader.get(key)).toBeUndefined();
  expect(await documentCache(index.db, claims[1]).get(key)).toEqual(value);
});
