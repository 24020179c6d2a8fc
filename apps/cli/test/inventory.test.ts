import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { endpointIdOf } from "@mcp-trust/drift";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { osvWith } from "@mcp-trust/testkit/osv";
import { Product, siteOf } from "@mcp-trust/testkit/product";
import { send } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { checker, idsOf, start, TOKEN } from "./checker.ts";

test("a broken file hides no other target, and a broken server behind a bridge fails", async () => {
  const [good, bad] = [await start(plainMcp()), await start((call) => send(call, 404))];
  const { json, run, write } = checker();
  const bridged = write("mcp.json", { bad: { command: "mcp-proxy", args: [bad.url()] } });
  const files = [write("empty.json", ""), bridged, write("urls", `# Ours\n- ${good.url()}\n`)];
  const { code, report } = await json("check", ...files);
  expect([code, ...report.map(({ status }) => status)]).toEqual([3, "SKIPPED", "FAIL", "PASS"]);
  for (const command of ["baseline", "drift"]) {
    const { code, stdout, stderr } = await run(command, "empty.json", "urls");
    expect([code, stdout.includes(good.url()), stderr.includes("it is empty")]).toEqual([3, true, true]);
  }
});

test("--installed finds servers, whose names stay in the lock file and serve as targets", async () => {
  const server = await start(plainMcp());
  const { folder, write, read, json, run } = checker({ HOME: "home", USERPROFILE: "home" });
  mkdirSync(join(folder, "home/.config/goose"), { recursive: true });
  write("home/.config/goose/config.yaml", `extensions:\n  files:\n    uri: ${server.url("/a")}\n`);
  write("home/.claude.json", { theme: "dark" });
  write("opencode.json", { mcp: { docs: { url: server.url("/b"), headers: { "X-Team": "blue" } } } });

  expect((await run("baseline", "--installed")).code).toBe(0);
  expect(JSON.parse(read("mcp-trust.lock.json")).servers.map(({ name }) => name)).toEqual(["files", "docs"]);
  expect((await run("baseline", "files")).stdout).toContain(`files (${server.url("/a")}): pinned`);
  expect(JSON.stringify(server.log)).not.toContain("blue");
  const { report } = await json("drift", "docs", "--config-headers");
  expect(report.servers).toMatchObject([{ name: "docs", url: server.url("/b") }]);
  expect(JSON.stringify(server.log)).toContain("blue");
  expect(await run("check", "flies")).toMatchObject({ code: 3, stderr: expect.stringContaining("name") });
});

test("a config that says sse is told when the server is Streamable only", async () => {
  const server = await start(plainMcp());
  const { json, write } = checker();
  const config = { a: { type: "sse", url: server.url("/a") }, b: { type: "http", url: server.url("/b") } };
  const { report } = await json("check", write("mcp.json", config));
  expect(report.map((one) => idsOf(one).includes("config_transport_mismatch"))).toEqual([true, false]);
});

test("--osv looks up the package of a stdio entry", async () => {
  const osv = await start(osvWith({ leaky: ["GHSA-aaaa"] }));
  const { json, write } = checker();
  const npx = (name) => ({ command: "npx", args: ["-y", name, "--key", "hunter2"] });
  const config = write("mcp.json", { a: npx("leaky@1.0.0"), b: npx("sound@1.0.0") });
  const { code, report } = await json("check", config, "--osv", osv.url(""), "--fail-on", "warn");
  expect([code, report]).toMatchObject([
    1,
    [
      { status: "FAIL", findings: [{ message: expect.stringMatching(/"a" runs .*leaky@1.0.0.*GHSA-aaaa/) }] },
      { status: "SKIPPED", reason: expect.stringContaining("no advisory"), findings: [] },
    ],
  ]);
  expect(JSON.stringify(osv.log)).not.toContain("hunter2");
});

test("an index on a config sends no header, and does not probe a URL with a token", async () => {
  const server = await start(plainMcp());
  const { folder, write } = checker();
  const open = { url: server.url(), headers: { "X-Key": TOKEN } };
  const config = write("mcp.json", { open, secret: { url: server.url(`/${TOKEN}/mcp`) } });
  const product = new Product({ MCP_TRUST_REGISTRY: join(folder, config) });
  onTestFinished(product.close);
  await product.must(["crawl"]);
  const site = await siteOf(product.start(["serve"]));
  const urls = [server.url(), server.url("/REDACTED/mcp")];
  const reports = await Promise.all(
    urls.map(async (url) => (await fetch(new URL(`api/endpoints/${endpointIdOf(url)}.json`, site))).json()),
  );
  expect(reports.map(({ state }) => state)).toEqual(["live", "not_probed"]);
  expect(JSON.stringify([reports, server.log])).not.toContain(TOKEN);
});
