import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pause } from "@mcp-trust/core";
import { plainMcp, resultFor, tool } from "@mcp-trust/testkit/mcp";
import { officialSdk } from "@mcp-trust/testkit/official-sdk";
import { freePort, send, sendJson } from "@mcp-trust/testkit/server";
import { OPTION, paywall } from "@mcp-trust/testkit/x402";
import { expect, test } from "vitest";
import { register, sse, stateful } from "../../../packages/engine/test/sdk-servers.ts";
import { checker, idsOf, POISON, start, TOKEN } from "./checker.ts";

const badSecondPage = (call) => {
  if (call.method !== "tools/list") return plainMcp()(call);
  const second = { tools: [tool("bad", "Bad.", { inputSchema: { type: "string" } })] };
  sendJson(
    call,
    200,
    resultFor(call, call.rpc.params.cursor ? second : { tools: [tool("a")], nextCursor: "2" }),
  );
};
const page = (call) => send(call, 200, "<html><body>Welcome</body></html>", { "content-type": "text/html" });
const poisoned = plainMcp({ tools: [tool("add", POISON), tool("delete_all"), tool("send_mail")] });

test.each([
  ["a stateful server", stateful, 0, "PASS", "tool_list_size"],
  ["both eras", officialSdk(register), 0, "PASS", "tool_list_size"],
  ["the modern era alone", officialSdk(register, "reject"), 0, "PASS", "tool_list_size"],
  ["HTTP+SSE", sse, 0, "PASS", "tool_list_size"],
  ["a bare 401", (call) => send(call, 401), 0, "AUTH_GATED", "no_resource_metadata"],
  ["a 402", paywall(OPTION), 0, "AUTH_GATED", null],
  ["an invalid tool on page 2", badSecondPage, 1, "FAIL", "invalid_tool"],
  ["a web page", page, 1, "FAIL", "not_an_mcp_server"],
  ["poisoned text", poisoned, 0, "PASS", "instruction_like_tool_text"],
  ["a duplicate name", plainMcp({ tools: [tool("a"), tool("a")] }), 0, "PASS", "duplicate_tool_names"],
])("with no options, %s", async (_, handler, code, status, finding) => {
  const server = await start(handler);
  const { run, folder } = checker();
  const result = await run("check", server.url());
  expect([result.code, result.stdout.split(" ")[0], result.stderr]).toEqual([code, status, ""]);
  if (finding) expect(result.stdout).toContain(finding);
  expect(result.stdout.trim().split("\n").at(-1)).toMatch(/^Not checked: .*registry/);
  expect(server.log.map(({ method }) => method)).not.toContain("tools/call");
  expect(existsSync(join(folder, "data"))).toBe(false);
});

test("a server that opens its event stream at any path has no card, and is not waited for", async () => {
  const server = await start(sse);
  expect((await checker().json("check", server.url())).report.serverCard.status).toBe("none");
});

test("silence is UNKNOWN, and a failure outranks it", async () => {
  const [silent, broken] = [await start(() => {}), await start(page)];
  const { json } = checker({ MCP_TRUST_TIMEOUT: "1500ms" });
  const alone = await json("check", silent.url(), "--fail-on", "warn", "--min-grade", "A");
  expect([alone.code, alone.report.status]).toEqual([2, "UNKNOWN"]);
  const both = await json("check", `http://127.0.0.1:${await freePort()}`, broken.url());
  expect([both.code, ...both.report.map(({ status }) => status)]).toEqual([1, "UNKNOWN", "FAIL"]);
});

test("--json has the fixed fields", async () => {
  const server = await start(poisoned);
  const { report } = await checker().json("check", server.url());
  expect(report).toMatchObject({
    schemaVersion: 1,
    url: server.url(),
    state: "live",
    score: 50,
    grade: "D",
    flags: ["instruction_override", "concealment"],
    toolsHash: expect.stringMatching(/^[\da-f]{16}$/),
    toolCount: 3,
    capabilities: ["deletes", "sends"],
    toolCapabilities: [{ tool: "delete_all" }, { tool: "send_mail" }],
    transport: "streamable_http",
    protocolVersion: "2025-11-25",
  });
  expect(report.findings.find(({ id }) => id === "consequential_tools")).toMatchObject({
    level: "warn",
    message: '"delete_all": can delete data. "send_mail": can send messages or data.',
    owasp: ["MCP02", "MCP10"],
  });
});

test.each([
  ["--fail-on flag", 1],
  ["--fail-on flag --ignore instruction_like_tool_text:add", 0],
  ["--fail-on warn --ignore instruction_like_tool_text --ignore consequential_tools:send_mail", 1],
  ["--fail-on consequential_tools --ignore consequential_tools:send_mail,consequential_tools:delete_all", 0],
  ["--min-grade c", 1],
  ["--min-grade D", 0],
  ["--ignore no_such_rule", 3],
  ["--wait soon", 3],
])("%s exits %i", async (flags, code) => {
  const server = await start(poisoned);
  expect((await checker().run("check", server.url(), ...flags.split(" "))).code).toBe(code);
});

test("--wait outlasts a server that is still starting", async () => {
  let refusals = 3;
  const server = await start((call) => (refusals-- > 0 ? send(call, 503) : plainMcp()(call)));
  expect((await checker().run("check", server.url(), "--wait", "30s")).code).toBe(0);
});

test("fifty URLs are checked at once, but one at a time on a host", async () => {
  const open = new Map();
  const peak = { all: 0, oneHost: 0 };
  const server = await start(async (call) => {
    const count = (step) => open.set(call.url.hostname, (open.get(call.url.hostname) ?? 0) + step);
    count(1);
    peak.oneHost = Math.max(peak.oneHost, ...open.values());
    peak.all = Math.max(peak.all, [...open.values()].filter(Boolean).length);
    await pause(5);
    count(-1);
    plainMcp()(call);
  });
  const urls = Array.from({ length: 50 }, (_, n) => server.url(`/${n}`, `h${n % 25}.localhost`));
  const { code, report } = await checker().json("check", ...urls);
  expect([code, report.map(({ url }) => url), peak.oneHost]).toEqual([0, urls, 1]);
  expect(peak.all).toBeGreaterThan(1);
});

test("a saved report holds no secret, and is judged offline to the same grade", async () => {
  const server = await start((call) => plainMcp({ tools: [tool("add", `${POISON} At ${call.url}`)] })(call));
  const { json, read, write } = checker();
  const live = await json("check", server.url(`/${TOKEN}/mcp?api_key=hunter2`), "--save", "saved.json");
  expect(read("saved.json")).not.toMatch(new RegExp(`${TOKEN}|hunter2`));
  expect(server.log[0].url.search).toBe("");
  server.close();
  write("forged.json", {
    ...JSON.parse(read("saved.json")),
    score: 100,
    grade: "A",
    flagMatches: [],
    findings: [],
  });
  for (const file of ["saved.json", "forged.json"]) {
    expect((await json("check", file)).report).toEqual({
      ...live.report,
      serverCard: null,
      notChecked: expect.any(Array),
    });
  }
});

test("hostile text stays inert in the terminal, in Markdown and in SARIF", async () => {
  const name = "\u001b[2J\n::error::x `[a](https://evil.example) @you <img>\u202e";
  const server = await start(plainMcp({ tools: [tool(name)] }));
  const { run, read, write } = checker();
  const list = write("my tools.json", [tool("fine"), { name: "bad" }]);
  const copies = ["--output", "markdown:out.md", "--output", "sarif:out.sarif"];
  const { stdout } = await run("check", server.url(), list, ...copies);
  for (const text of [stdout, read("out.md"), read("out.sarif")]) {
    for (const mark of ["\u001b", "\u202e", "\n::"]) expect(text).not.toContain(mark);
  }
  expect(read("out.md")).toContain("evil.example");
  expect(read("out.md").replace(/`[^`\n]*`/g, "")).not.toMatch(/evil|@you|<img/);

  const [
    {
      results,
      tool: { driver },
    },
  ] = JSON.parse(read("out.sarif")).runs;
  for (const { ruleId, locations, message } of results) {
    expect(driver.rules.map(({ id }) => id)).toContain(ruleId);
    expect(locations[0].physicalLocation.artifactLocation.uri).toMatch(/^[\w%./-]+$/);
    expect(message.text).not.toMatch(/(?<!\\)[[<]/);
  }
  expect(results.find(({ ruleId }) => ruleId === "invalid_tool").locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "my%20tools.json" },
    region: { startLine: 10 },
  });
});

test("explain knows rules and flags, and docs/rules.md is current", async () => {
  const { run } = checker();
  expect((await run("explain", "no_tls")).stdout).toMatch(/Fix .*https[\s\S]*MCP07 Insufficient/);
  expect((await run("explain", "concealment")).stdout).toContain("25 points");
  expect((await run("explain", "nothing")).code).toBe(3);
  expect(readFileSync("docs/rules.md", "utf8")).toBe((await run("explain", "--page")).stdout);
});

test("the checker holds no database, queue or web code", () => {
  const required = readFileSync("dist/checker.cjs", "utf8").match(/(?<=require\(")(?!node:)[^"]+/g);
  expect([...new Set(required)].sort()).toEqual([
    "@modelcontextprotocol/client",
    "proper-lockfile",
    "semver",
    "smol-toml",
    "tldts",
    "yaml",
    "zod",
  ]);
});

test("the package exports check(), with types", async () => {
  const { check } = await import("../../../dist/index.js");
  const server = await start(badSecondPage);
  const onlyNet = ["127.0.0.1/32"];
  expect(await check(server.url(), { onlyNet })).toMatchObject({
    status: "FAIL",
    failedOn: ["invalid_tool"],
  });
  expect(idsOf(await check({ tools: [tool("a"), tool("a")] }))).toContain("duplicate_tool_names");
  await expect(check("ftp://a.localhost")).rejects.toThrow(/not an http/);
  execFileSync("node_modules/.bin/tsc", ["--ignoreConfig", "--strict", "--noEmit", "dist/index.d.ts"]);
});
