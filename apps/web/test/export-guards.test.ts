import { mkdirSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { emptyIndex, type TestDatabase } from "@mcp-trust/testkit/empty-index";
import { afterAll, beforeAll, expect, test } from "vitest";
import { list, listHosts, listing, POLITE, round } from "../../../packages/store/test/rig.ts";
import { exportSite } from "../src/index.ts";

const OPERATION = { ...POLITE, publicUrl: null, contact: null };
let index: TestDatabase;
beforeAll(async () => {
  index = await emptyIndex();
  await listHosts(index.db, ["a.test"]);
  await round(index.db, "a.test");
});
afterAll(() => index.close());

const exportTo = (name, options) => exportSite(index.db, OPERATION, join(index.folder, name), options);
const published = (name) => JSON.parse(readFileSync(join(index.folder, name, "api/index.json"))).endpoints;

test("of exports that overlap, one writes and the others wait for it", async () => {
  const results = await Promise.all([1, 2, 3].map(() => exportTo("overlap")));
  expect(results.filter(({ written }) => written > 0)).toHaveLength(1);
  expect(published("overlap")).toHaveLength(1);
  expect(readdirSync(join(index.folder, "overlap"))).not.toContain(".mcp-trust-lock");
});

test("a waiting export can be stopped, and the lock of a killed one lapses", async () => {
  const lock = join(index.folder, "killed", ".mcp-trust-lock");
  mkdirSync(lock, { recursive: true });
  await expect(exportTo("killed", { signal: AbortSignal.timeout(300) })).rejects.toThrow(/aborted/);
  utimesSync(lock, new Date(0), new Date(0));
  await exportTo("killed");
  expect(published("killed")).toHaveLength(1);
});

test("an index that has emptied replaces its own export", async () => {
  await exportTo("own");
  await list(index.db, listing("x/a.test-0", ["https://a.test/0"], "deleted"));
  await exportTo("own");
  expect(published("own")).toEqual([]);
});
