import { parseNetwork } from "@mcp-trust/egress";
import { send, sendJson, serve } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { Osv, queriesFor } from "../src/index.ts";

test("packages in ecosystems that OSV knows are asked about, with their version if it is exact", () => {
  const packages = [
    ["pypi", "1.0"],
    ["cargo", "2.0.0"],
    ["npm", "latest"],
    ["oci", "1"],
  ].map(([registryType, version]) => ({ registryType, identifier: "a", version }));
  expect([...queriesFor([{ packages }, { packages }]).values()]).toEqual([
    { package: { name: "a", ecosystem: "PyPI" }, version: "1.0" },
    { package: { purl: "pkg:cargo/a@2.0.0" } },
    { package: { name: "a", ecosystem: "npm" } },
  ]);
});

test("pages are followed, a refused query spoils only itself, and known records are not fetched", async () => {
  const result = ({ version, page_token }) => {
    if (version !== "paged") return {};
    return page_token
      ? { vulns: [{ id: "B", modified: "1" }] }
      : { vulns: [{ id: "A", modified: "1" }], next_page_token: "t" };
  };
  const server = await serve((call) => {
    if (call.verb === "GET") return sendJson(call, 200, { aliases: ["CVE-1"] });
    return call.body.includes("invalid")
      ? send(call, 400)
      : sendJson(call, 200, { results: call.rpc.queries.map(result) });
  });
  const osv = new Osv(server.url(""), { onlyNet: [parseNetwork("127.0.0.1/32")], userAgent: "test" });
  onTestFinished(() => [osv.close(), server.close()]);
  osv.remember([{ id: "A", modified: "1", aliases: [] }]);
  expect(await osv.query(["clean", "invalid", "paged"].map((version) => ({ version })))).toMatchObject([
    [],
    null,
    [
      { id: "A", aliases: [] },
      { id: "B", aliases: ["CVE-1"] },
    ],
  ]);
});
