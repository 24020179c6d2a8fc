import { endpointIdOf } from "@mcp-trust/drift";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { osvWith } from "@mcp-trust/testkit/osv";
import { Product, siteOf } from "@mcp-trust/testkit/product";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { send } from "@mcp-trust/testkit/server";
import { OPTION, paywall } from "@mcp-trust/testkit/x402";
import { expect, onTestFinished, test } from "vitest";
import { checker, idsOf, POISON, start } from "./checker.ts";

const packages = [
  { registryType: "npm", identifier: "leaky", version: "1.0.0" },
  { registryType: "oci", identifier: "an/image:1" },
];
const osv = osvWith(
  { leaky: ["GHSA-aaaa", "PYSEC-1"] },
  { "GHSA-aaaa": ["CVE-2026-1"], "PYSEC-1": ["CVE-2026-1"] },
);
const messageOf = (report, id) => report.findings.find((finding) => finding.id === id)?.message;

test("--registry gives listing findings, and what could not be asked is not checked", async () => {
  const [server, advisories] = [await start(plainMcp()), await start(osv)];
  const rows = [entry("com.other/x", [server.url()], { packages }, { status: "deprecated" })];
  const [registry, refusing] = [await start(registryOf(rows)), await start((call) => send(call, 404))];
  const { json, write } = checker();
  const urls = [server.url(), server.url("/other")];

  const { report } = await json(
    "check",
    ...urls,
    "--registry",
    registry.url(""),
    "--osv",
    advisories.url(""),
  );
  expect(idsOf(report[0])).toEqual(
    expect.arrayContaining(["registry_status", "third_party_registry_listing"]),
  );
  expect(messageOf(report[0], "listed_package_advisories")).toMatch(
    /leaky@1.0.0", which is affected by "[\w-]+"\.$/,
  );
  expect(messageOf(report[0], "advisories_not_checked")).toMatch(/oci.*not covered/);
  expect(idsOf(report[1])).toContain("not_in_official_registry");

  const noOsv = await json(
    "check",
    urls[0],
    "--registry",
    write("rows.json", rows),
    "--osv",
    refusing.url(""),
  );
  expect(messageOf(noOsv.report, "advisories_not_checked")).toMatch(/leaky.*not checked/);
  for (const flag of ["--registry", "--index"]) {
    const unasked = await json("check", urls[1], flag, refusing.url(""));
    expect(idsOf(unasked.report)).not.toContain("not_in_official_registry");
    expect(unasked.report.notChecked.join()).toMatch(/registry and advisories .*cannot be read/);
  }
});

test("the index's reports carry the audit, and are judged offline to the same grade", async () => {
  const offered = { tools: [tool("add", POISON, { icons: "none" })] };
  const option = { ...OPTION };
  let isLimited = false;
  const sites = await start((call) => {
    if (call.url.hostname.startsWith("paid")) return paywall(option)(call);
    const isOpen = call.url.hostname.startsWith("open");
    return isOpen && isLimited ? send(call, 429) : plainMcp(isOpen ? offered : {})(call);
  });
  const [open, paid, gone] = ["open", "paid", "gone"].map((host) => sites.url("/mcp", `${host}.localhost`));
  const rows = [
    entry("com.a/open", [open], { packages }),
    entry("com.a/paid", [paid]),
    entry("com.a/gone", [gone]),
  ];
  const [registry, advisories] = [await start(registryOf(rows)), await start(osv)];
  const product = new Product({ MCP_TRUST_REGISTRY: registry.url(""), MCP_TRUST_OSV: advisories.url("") });
  onTestFinished(product.close);

  await product.must(["crawl"]);
  const askedOsv = advisories.log.length;
  rows[2] = entry("com.a/gone", [gone], {}, { status: "deleted" });
  offered.tools.push(tool("more"));
  option.payTo = "0x7h1ef";
  sites.log.length = 0;
  await product.must(["crawl", "--interval", "0s"]);
  expect(advisories.log).toHaveLength(askedOsv);
  expect(
    sites.log.filter(({ url, method }) => /oauth/.test(url.pathname) || method === "server/discover"),
  ).toEqual([]);

  const site = await siteOf(product.start(["serve"]));
  const fetchApi = async (path) => (await fetch(new URL(`/trust/api/${path}.json`, site))).json();
  const reportOf = (url) => fetchApi(`endpoints/${endpointIdOf(url)}`);
  const report = await reportOf(open);
  const audited = ["invalid_tool", "tool_definitions_changed", "listed_package_advisories"];
  expect(idsOf(report)).toEqual(expect.arrayContaining(audited));
  expect(messageOf(await reportOf(gone), "registry_status")).toContain("is deleted");
  expect((await fetchApi("changes")).events.find(({ kind }) => kind === "payment")).toMatchObject({
    severity: "review",
    sentence: expect.stringContaining("0x7h1ef"),
  });

  const { json, read, write } = checker();
  const viaIndex = await json("check", open, sites.url("/unlisted"), "--index", site);
  expect(idsOf(viaIndex.report[0])).toContain("listed_package_advisories");
  expect(viaIndex.report[0].index.status).toBe("same");
  expect(idsOf(viaIndex.report[1])).toContain("not_in_official_registry");

  await product.must(["waive", report.flagMatches[0].toolHash, "concealment", "--reason", "A test"]);
  const waived = await reportOf(open);
  expect(waived.score).toBe(report.score + 25);
  isLimited = true;
  const unknown = { ...waived, state: "unknown", graded: waived };
  const offline = await json("check", ...[report, waived].map((one, n) => write(`${n}.json`, one)));
  expect(offline.report).toMatchObject(
    [report, waived].map(({ score, grade, toolsHash }) => ({ score, grade, toolsHash })),
  );
  expect(idsOf(offline.report[1]).sort()).toEqual(idsOf(waived).sort());

  // After a round that measured nothing, the grade is that of the round before.
  await json("check", open, "--save", "limited.json");
  const { observation } = JSON.parse(read("limited.json"));
  const later = await json("check", write("later.json", { ...unknown, observation }));
  expect(later.report).toMatchObject({ status: "FAIL", state: "unknown", score: waived.score });
});

test("a failing OSV fails no crawl, and its packages are not checked", async () => {
  const [server, down] = [await start(plainMcp()), await start((call) => send(call, 500))];
  const registry = await start(registryOf([entry("com.a/b", [server.url()], { packages })]));
  const product = new Product({ MCP_TRUST_REGISTRY: registry.url(""), MCP_TRUST_OSV: down.url("") });
  onTestFinished(product.close);
  await product.must(["crawl"]);
  const report = (await product.exported())(`endpoints/${endpointIdOf(server.url())}`);
  expect(messageOf(report, "advisories_not_checked")).toMatch(/leaky.*not checked/);
});
