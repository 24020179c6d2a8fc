import {
  cardEntry,
  hostedCard,
  hostedCatalog,
  routes,
  serverCard,
  WELL_KNOWN,
} from "@mcp-trust/testkit/cards";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { freePort, send, sendJson } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { checker, encodings, start, TOKEN } from "./checker.ts";

const lastLine = ({ stdout }) => stdout.trim().split("\n").at(-1);
const withCard = (handler, path = "/mcp") =>
  start(
    routes((origin) => ({ [path]: plainMcp(), [`${path}/server-card`]: handler(serverCard(origin + path)) })),
  );

test("each rule has one line, and a CORS failure prints the headers to add", async () => {
  const server = await withCard((card) => (call) => sendJson(call, 200, card));
  const run = await checker().run("card", server.url());
  expect(run.stdout.match(/^ {2}(?:pass|FAIL|skipped|noted) +(?:MUST|SHOULD|note) .*\[.+\]$/gm)).toHaveLength(
    56,
  );
  expect(run.stdout).toMatch(
    /FAIL +MUST +hosting.cors-origin +Access-Control-Allow-Origin is missing +Fix: .*§ CORS/,
  );
  expect(run.stdout).toContain("\n  Access-Control-Allow-Headers: Content-Type, If-None-Match\n");
  expect([run.code, lastLine(run)]).toEqual([1, "1 card, 5 MUST failures, 3 SHOULD deviations"]);
  expect(server.log.filter(({ verb }) => verb === "POST")).toEqual([]);
});

test("the exit codes are those of mcp-server-card-check", async () => {
  const [sound, bare] = [await withCard(hostedCard), await start(plainMcp())];
  const { run } = checker();
  const codeOf = async (...args) => (await run("card", ...args)).code;
  expect(await codeOf(sound.url(), "--require-card", "--timeout", "5000")).toBe(0);
  expect(await codeOf(`127.0.0.1:${sound.port}`, "--require-card")).toBe(0);
  expect(await codeOf(sound.url(), "--transport")).toBe(1);
  expect(await run("card", bare.url())).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\nno server card found.*\n$/),
  });
  expect(await codeOf(bare.url(), "--require-card")).toBe(1);
  expect(await codeOf(`http://127.0.0.1:${await freePort()}/mcp`)).toBe(2);
  for (const usage of [
    [],
    ["ftp://a"],
    ["gone.json"],
    [bare.url(), "--timeout", "x"],
    [bare.url(), "--nope"],
  ]) {
    expect(await codeOf(...usage), usage.join()).toBe(2);
  }
  expect([await codeOf("-h"), (await run("card", "-V")).stdout]).toEqual([
    0,
    expect.stringMatching(/^\d+\.\d+/),
  ]);
});

test("--json has that tool's fields, and the flags say where to look", async () => {
  const card = serverCard("https://a.example/mcp");
  const elsewhere = await start(
    routes(() => ({ "/card": hostedCard(card), "/list": hostedCatalog([cardEntry("/card")]) })),
  );
  const registry = await start(registryOf([entry(card.name, [], { version: "2.0.0" })]));
  const server = await start(plainMcp());
  const [cardUrl, catalogUrl] = [elsewhere.url("/card"), elsewhere.url("/list")];
  const flags = ["--card-url", cardUrl, "--catalog-url", catalogUrl, "--registry-name", "com.example/other"];
  // With no only-net, a local URL is reached only because it was typed.
  const { json } = checker({ MCP_TRUST_ONLY_NET: "", MCP_TRUST_HOST_SPACING: "" });
  const { code, report } = await json(
    "card",
    server.url(),
    ...flags,
    "--registry",
    registry.url("", "127.0.0.1"),
  );
  const result = (id) => report.results.find((one) => one.id === id);
  expect([code, report]).toMatchObject([
    0,
    { mcpUrl: server.url(), cardUrl, catalogUrl, failed: 1, mustFailures: 0 },
  ]);
  expect(report.passed + report.failed + report.skipped).toBe(56);
  expect(result("card.registry-name")).toMatchObject({
    tier: "card",
    level: "should",
    status: "fail",
    spec: { url: expect.any(String) },
  });
  expect([result("registry.entry").status, result("registry.fields").noted]).toEqual(["pass", true]);
});

test("hostile text stays text, and a token in the typed path is masked, in every format", async () => {
  const name = "`\u001b[2J\n# [x](https://evil.example)";
  const server = await withCard((card) => hostedCard({ ...card, name }), `/${TOKEN}/mcp`);
  const { run, read } = checker();
  const outputs = ["markdown", "json", "sarif"].flatMap((format) => ["--output", `${format}:${format}`]);
  const { stdout } = await run("card", server.url(`/${TOKEN}/mcp`), ...outputs);
  for (const text of [stdout, read("markdown"), read("json"), read("sarif")]) {
    expect([text.includes(TOKEN), text.includes("\u001b"), text.includes("\n# [x]")]).toEqual([
      false,
      false,
      false,
    ]);
  }
  expect(read("markdown").replace(/`[^`]*`/g, "")).not.toContain("evil.example");
  const { results } = JSON.parse(read("sarif")).runs[0];
  expect(results.filter(({ level }) => level === "error").map(({ ruleId }) => ruleId)).toEqual([
    "card.schema-valid",
    "card.name",
  ]);
});

test("a file is checked however it was saved, with no request", async () => {
  const server = await start((call) => send(call, 404));
  const { run, write } = checker();
  const text = JSON.stringify(serverCard(server.url()), null, 2);
  for (const content of [...encodings(text), `// Ours\n\n${text}`]) {
    const result = await run("card", write("card.json", content), "--transport");
    expect([result.code, lastLine(result)]).toEqual([0, "1 card, 0 MUST failures, 0 SHOULD deviations"]);
    expect(result.stderr).toContain("save it as plain JSON");
  }
  const catalog = { specVersion: "0.9", entries: [cardEntry(server.url(WELL_KNOWN), "a"), cardEntry({})] };
  expect(lastLine(await run("card", write("list.json", catalog)))).toMatch(
    /^1 card \(not everything.*, 5 MUST/,
  );
  const broken = await run("card", write("card.json", `{\n"apiKey": "${TOKEN}" oops`));
  expect([broken.code, broken.stdout.includes(TOKEN)]).toEqual([1, false]);
  expect(broken.stdout).toMatch(/FAIL +MUST +card.json +line 2 is not valid JSON/);
  expect(server.log).toEqual([]);
});

test("check sums the card up in a line, at no cost", async () => {
  const server = await withCard((card) => hostedCard({ ...card, name: "tides" }));
  const { run, json } = checker();
  expect((await run("check", server.url())).stdout).toContain("Server Card: 1 card, 2 MUST failures");
  const { code, report } = await json("check", server.url());
  expect([code, report]).toMatchObject([0, { score: 100, serverCard: { status: "invalid" } }]);
});
