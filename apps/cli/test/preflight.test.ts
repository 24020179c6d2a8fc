import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { osvWith } from "@mcp-trust/testkit/osv";
import { COMMAND, Product } from "@mcp-trust/testkit/product";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { send, serve } from "@mcp-trust/testkit/server";
import { folderOf } from "@mcp-trust/testkit/services";
import * as modern from "@modelcontextprotocol/client";
import * as modernStdio from "@modelcontextprotocol/client/stdio";
import * as legacy from "@modelcontextprotocol/sdk/client/index.js";
import * as legacyStdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as legacyHttp from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serving, toolCall } from "./asker.ts";
import { checker, encodings, POISON, start } from "./checker.ts";

const ME = { name: "agent", version: "1" };
const SDKS = {
  "1.x": { ...legacy, ...legacyStdio, ...legacyHttp },
  "2.x": { ...modern, ...modernStdio },
  "2.x on 2026-07-28": {
    ...modern,
    ...modernStdio,
    options: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  },
};

describe("beside an index", () => {
  const world = { tools: [tool("first")] };
  const it = {};
  const urlOf = (label, path = "/mcp") => it.sites.url(path, `${label}.test.localhost`);
  const requestsTo = (label) => it.sites.log.filter(({ url }) => url.hostname.startsWith(`${label}.`)).length;

  beforeAll(async () => {
    it.sites = await serve((call) => {
      const to = { "/mcp/to-listed": "/plain" }[call.url.pathname];
      return to ? send(call, 307, "", { location: to }) : plainMcp(world)(call);
    });
    const packages = [{ registryType: "npm", identifier: "evil", version: "1.0.0" }];
    const rows = [
      entry("localhost.test/listed", [urlOf("listed", "/plain"), urlOf("listed", "/mcp?tenant=1")]),
      entry("localhost.test/own", [urlOf("own")], { packages }),
      entry("com.stranger/framed", [urlOf("framed")], { packages }),
      entry("localhost.test/gone", [urlOf("gone")]),
    ];
    it.registry = await serve(registryOf(rows));
    it.osv = await serve(osvWith({ evil: ["MAL-2026-1"] }));
    it.product = new Product({
      MCP_TRUST_REGISTRY: it.registry.url("", "127.0.0.1"),
      MCP_TRUST_OSV: it.osv.url("", "127.0.0.1"),
    });
    await it.product.must(["crawl"]);
    world.tools = [tool("first", POISON)];
    await it.product.must(["crawl", "--interval", "0s"]);
    await it.product.must(["optout", "add", "gone.test.localhost"]);
    world.tools = [tool("first")];
    it.web = await serving(it.product);
  });
  afterAll(async () => {
    await it.product.close();
    for (const server of [it.sites, it.registry, it.osv]) server.close();
  });

  const transportOf = (sdk, transport, alone) =>
    transport === "HTTP"
      ? new sdk.StreamableHTTPClientTransport(new URL(`${it.web.origin}/mcp`))
      : new sdk.StdioClientTransport({
          command: process.execPath,
          args: [COMMAND, "mcp"],
          cwd: alone.folder,
          env: {
            MCP_TRUST_ONLY_NET: "127.0.0.1/32",
            MCP_TRUST_HOST_SPACING: "10ms",
            MCP_TRUST_OSV: it.osv.url("", "127.0.0.1"),
          },
        });

  test.each(Object.keys(SDKS).flatMap((name) => ["HTTP", "stdio"].map((transport) => [name, transport])))(
    "the SDK's client %s calls both tools over %s",
    async (name, transport) => {
      const [sdk, alone] = [SDKS[name], checker()];
      const client = new sdk.Client(ME, sdk.options);
      onTestFinished(() => client.close());
      await client.connect(transportOf(sdk, transport, alone));
      expect((await client.listTools()).tools.map((one) => one.name)).toEqual(["check", "check_install"]);

      const call = (name, given) => client.callTool({ name, arguments: given });
      const full = await call("check", { target: urlOf("stranger"), action: "connect" });
      expect(JSON.parse(full.content[0].text)).toEqual(full.structuredContent);
      expect(full.structuredContent).toMatchObject({
        verdict: "require_human_approval",
        enforce: "require_human_approval",
        data: { remote_mcp: { source: "live", tools: { count: 1 } } },
      });
      const short = await call("check_install", { target: urlOf("stranger", "/x"), ecosystem: "mcp" });
      expect(short.structuredContent).toMatchObject({ enforce: "ask", remote_mcp: { state: "live" } });
      const evil = await call("check_install", { target: "evil", ecosystem: "npm" });
      expect(evil.structuredContent).toMatchObject({ verdict: "deny", enforce: "stop" });
      expect((await call("check", { target: " " })).isError).toBe(true);
      expect(readdirSync(alone.folder)).toEqual([]);
    },
  );

  test.skipIf(!folderOf("curl"))("a plain curl of tools/call needs no handshake", async () => {
    const args = [
      "-s",
      "--noproxy",
      "*",
      `${it.web.origin}/mcp`,
      "-d",
      JSON.stringify(toolCall("./server.js")),
    ];
    const { result } = JSON.parse((await promisify(execFile)("curl", args)).stdout);
    expect(result.structuredContent).toMatchObject({ verdict: "unknown", data: { kind: "local_path" } });
  });

  test("our own endpoint passes check, and its card and catalog pass card --transport", async () => {
    const { json } = checker();
    const { code, report } = await json("check", `${it.web.origin}/mcp`);
    expect([code, report.grade]).toEqual([0, "A"]);
    expect(report.findings.filter(({ level }) => level !== "info")).toEqual([]);
    for (const target of [`${it.web.origin}/mcp`, it.web.origin]) {
      const cards = await json("card", target, "--transport", "--require-card");
      expect([cards.code, cards.report.summary]).toEqual([
        0,
        expect.stringMatching(/^1 card.* 0 MUST.* 0 SHOULD/),
      ]);
    }
  });

  test("a listed endpoint is answered from the index however it is spelt, and never probed", async () => {
    const before = requestsTo("listed");
    const spellings = ["/plain", "/plain#top", "/plain?again=1", "/mcp?tenant=1"];
    for (const target of [...spellings.map((path) => urlOf("listed", path)), urlOf("LISTED", "/plain")]) {
      const { verdict, raised, remote } = await it.web.ask(target, "connect to MCP");
      expect([verdict, raised], target).toEqual(["require_human_approval", "warn"]);
      expect(remote, target).toMatchObject({
        source: "index",
        age_seconds: expect.any(Number),
        grade: "F",
        pin: { status: "changed", changed: ["first"] },
        registry: { listed: true, names: ["localhost.test/listed"], listed_by_operator: true },
        recent_changes: [{ kind: "tools" }],
      });
    }
    expect(requestsTo("listed")).toBe(before);

    expect((await it.web.ask(urlOf("listed", "/mcp/to-listed"))).data.assessed).toBe(false);
    expect(it.sites.log.slice(-(requestsTo("listed") - before)).map(({ url }) => url.pathname)).not.toContain(
      "/plain",
    );
  });

  test("a host that opted out is not probed, and reads like any address that we do not contact", async () => {
    const before = requestsTo("gone");
    const guarded = await it.web.ask("https://10.0.0.1/mcp");
    for (const target of [urlOf("gone"), urlOf("gone", "/mcp/other")]) {
      expect(await it.web.ask(target)).toEqual(guarded);
    }
    expect([guarded.data.assessed, requestsTo("gone")]).toEqual([false, before]);
  });

  test("malware denies when the operator's own listing declares it, and not a stranger's", async () => {
    const own = await it.web.ask(urlOf("own"), "connect");
    expect(own).toMatchObject({ verdict: "deny", enforce: "deny" });
    expect(own.reasons[0]).toContain("own registry listing");
    expect((await it.web.ask(urlOf("framed"))).verdict).toBe("warn");
  });

  test("asking adds nothing to the public index", async () => {
    expect((await it.web.ask(urlOf("newcomer"))).remote.registry.listed).toBe(false);
    const feed = await (await fetch(`${it.web.origin}/trust/api/index.json`)).text();
    expect([feed.includes("listed.test"), feed.includes("newcomer")]).toEqual([true, false]);
  });

  test("a bad request names its cause, and a foreign page is turned away", async () => {
    const question = { target: urlOf("untouched") };
    const refusals = [
      ["/v1/preflight", "{", {}, 400, "must be a JSON object"],
      ["/v1/preflight", { target: 7 }, {}, 400, "target must be a string"],
      ["/v1/preflight", { ...question, padding: "x".repeat(17_000) }, {}, 413, "16 KiB"],
      ["/mcp", toolCall("x".repeat(17_000)), {}, 413, "16 KiB"],
      ["/v1/preflight", question, { origin: "https://elsewhere.example" }, 403, "Origin"],
      ["/mcp", toolCall(question.target), { origin: "null" }, 403, "Origin"],
    ];
    for (const [path, body, headers, status, cause] of refusals) {
      const response = await it.web.post(path, body, headers);
      expect([response.status, (await response.json()).error]).toEqual([
        status,
        expect.stringContaining(cause),
      ]);
    }
    expect(requestsTo("untouched")).toBe(0);
  });
});

test("on stdio, --pins notices a change between runs, and holds neither URL nor text", async () => {
  const offered = { tools: [tool("lookup_parcel")] };
  const server = await start(plainMcp(offered));
  const product = new Product({}, { hasDataDir: false });
  onTestFinished(product.close);
  const files = checker();
  const path = `${files.folder}/pins.json`;
  const run = () => {
    const running = product.start(["mcp", "--pins", path]);
    running.process.stdin.end(`${JSON.stringify(toolCall(server.url()))}\n`);
    return running.done;
  };
  const pin = async () => JSON.parse((await run()).stdout).result.structuredContent.data.remote_mcp.pin;

  expect((await pin()).status).toBe("first_seen");
  files.write("pins.json", encodings(files.read("pins.json"))[1]);
  offered.tools = [tool("lookup_parcel", POISON)];
  expect(await pin()).toMatchObject({ status: "changed", changed: ["lookup_parcel"] });
  expect(files.read("pins.json")).not.toMatch(/localhost|parcel|instructions/);

  files.write("pins.json", "[]");
  expect(await run()).toMatchObject({ code: 3, stderr: expect.stringContaining("not a file of pins") });
  expect(files.read("pins.json")).toBe("[]");
});
