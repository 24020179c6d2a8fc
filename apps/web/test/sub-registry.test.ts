import { existsSync, readFileSync } from "node:fs";
import { Product } from "@mcp-trust/testkit/product";
import { hasRecordings, readRecording } from "@mcp-trust/testkit/recorded";
import { entry } from "@mcp-trust/testkit/registry";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { entryOf, TRUST } from "../src/registry/entry.ts";
import { startSite, type TestSite } from "./site-world.ts";

const SPECIFICATION = new URL("../../../../shared/schemas/registry-openapi.yaml", import.meta.url);

let site: TestSite;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site.close());

const ask = async (path: string) => JSON.parse(await site.text(`/v0.1/servers${path}`));
const namesAt = async (path: string): Promise<string[]> =>
  (await ask(path)).servers.map((row: { server: { name: string } }) => row.server.name);

function faultFinder(): (shape: string, value: unknown) => unknown {
  const ajv = formats.default(new Ajv2020({ strict: false }));
  ajv.addSchema({ components: parse(readFileSync(SPECIFICATION, "utf8")).components }, "registry");
  return (shape, value) => (ajv.validate(`registry#/components/schemas/${shape}`, value) ? null : ajv.errors);
}

test.skipIf(!existsSync(SPECIFICATION))(
  "all three answers fit the registry's OpenAPI, odd entries too",
  async () => {
    const faultsIn = faultFinder();
    expect(faultsIn("ServerList", { servers: site.rows })).not.toBeNull();
    expect(faultsIn("ServerList", await ask(""))).toBeNull();
    expect(faultsIn("ServerList", await ask("?limit=2"))).toBeNull();
    expect(faultsIn("ServerList", await ask("/..%2F../versions"))).toBeNull();
    expect(faultsIn("ServerResponse", await ask("/localhost.site%2Ftides/versions/latest"))).toBeNull();
  },
);

test("an entry carries the grade of each of its endpoints", async () => {
  const { _meta } = await ask("/localhost.site%2Fnotes/versions/1.0.0%2Ba%2Fb");
  expect(_meta[TRUST].endpoints).toMatchObject([
    { id: site.idOf("notes"), grade: "F", namespaceMatches: true },
  ]);
  expect((await site.get(_meta[TRUST].endpoints[0].reportUrl)).status).toBe(200);
  for (const path of ["localhost.site%2Fnotes/versions/2.0.0", "no%2Fbody/versions"])
    expect((await site.get(`/v0.1/servers/${path}`)).status).toBe(404);
});

test("cursors walk the whole list, and search and version narrow it", async () => {
  const walked: string[] = [];
  for (let cursor = ""; cursor !== undefined; ) {
    walked.push(...(await namesAt(`?limit=2&cursor=${cursor}`)));
    cursor = (await ask(`?limit=2&cursor=${cursor}`)).metadata.nextCursor;
  }
  expect(walked).toHaveLength(9);
  expect(walked).toEqual(await namesAt("?version=latest"));
  expect((await namesAt("?search=SITE/note")).sort()).toEqual([
    "localhost.site/Notes",
    "localhost.site/notes",
  ]);
  expect(await namesAt("?version=1.0.0%2Ba/b")).toEqual(["localhost.site/notes"]);
});

test.each([
  ["?limit=101", "limit"],
  ["?cursor=***", "cursor"],
  ["?updated_since=yesterday", "updated_since"],
  ["?updated_since=2026-01-01T00:00:00Z&include_deleted=false", "include_deleted"],
  ["/%ff/versions", "serverName"],
])("%s is a 400 that names %s", async (path, name) => {
  const response = await site.get(`/v0.1/servers${path}`);
  expect([response.status, await response.json()]).toEqual([400, { error: expect.stringContaining(name) }]);
});

test("a second instance imports from it, and learns of a deletion", async () => {
  const second = new Product({ MCP_TRUST_REGISTRY: new URL(site.url).origin });
  onTestFinished(second.close);
  const listed = async (): Promise<{ url: string; names: string[] }[]> => {
    await second.must(["crawl"]);
    return ((await second.exported())("index") as { endpoints: [] }).endpoints;
  };
  const first = await listed();
  // All but the two entries that no registry would accept.
  expect(first).toHaveLength(60);
  expect(first).toContainEqual(expect.objectContaining({ url: site.urlOf("flaky"), names: ["../.."] }));

  const since = new Date().toISOString();
  site.rows[4] = entry("../..", [site.urlOf("flaky")], {}, { status: "deleted" });
  await site.crawl();
  expect(await namesAt(`?updated_since=${since}`)).toEqual(["../.."]);
  expect(await namesAt("")).not.toContain("../..");
  expect((await listed()).map(({ url }) => url)).not.toContain(site.urlOf("flaky"));
});

// Last, since it blocks for long enough that the server may close a kept-alive connection unnoticed.
test.skipIf(!hasRecordings)("every recorded entry comes out valid, with all its remotes", () => {
  const faultsIn = faultFinder();
  const here = { now: new Date(), settings: { publicUrl: null } };
  for (const { server } of readRecording("registry")) {
    const listing = { name: "", status: "active", rows: [], entry: { server, official: {} } };
    const given = entryOf(here as never, listing as never);
    expect(faultsIn("ServerResponse", given)).toBeNull();
    expect((given?.server.remotes as unknown[])?.length).toBe(
      (server as { remotes?: unknown[] }).remotes?.length,
    );
  }
});
