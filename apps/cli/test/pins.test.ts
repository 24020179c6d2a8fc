import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { send, sendJson } from "@mcp-trust/testkit/server";
import { OPTION, paywall } from "@mcp-trust/testkit/x402";
import { expect, test } from "vitest";
import { checker, encodings, idsOf, start, TOKEN } from "./checker.ts";

const LOCK = "mcp-trust.lock.json";

async function pinned(path = "/mcp") {
  const offered = { tools: [tool("search", "Finds pages by title.")], isDown: false };
  const server = await start((call) => (offered.isDown ? send(call, 503) : plainMcp(offered)(call)));
  const cli = checker();
  expect((await cli.run("baseline", server.url(path))).stdout).toContain("pinned 1 tool");
  return { ...cli, offered, server };
}

test("a change shows in each format, and --fail-on decides the exit code", async () => {
  const { run, json, read, offered, server } = await pinned();
  expect((await run("drift")).code).toBe(0);
  offered.tools = [tool("search", "Finds pages by author.")];
  const changed = await run("drift", "--output", "markdown:out.md", "--output", "json:out.json");
  expect([changed.code, changed.stdout]).toEqual([1, expect.stringMatching(/\[-title.?-\]\{\+author/)]);
  expect(read("out.md")).toMatch(/```diff[\s\S]*\n\+ Finds pages by author/);
  expect(JSON.parse(read("out.json")).servers).toMatchObject([{ status: "changed", severity: "wording" }]);
  expect((await run("drift", "--fail-on", "breaking")).code).toBe(0);
  expect((await run("drift", "--fail-on", "bad")).code).toBe(3);
  const ids = idsOf((await json("check", server.url())).report);
  expect([ids.includes("tool_definitions_changed"), ids.includes("tool_pin_not_recorded")]).toEqual([
    true,
    false,
  ]);
});

test("metadata is pinned but for its request id, and a lock file without it compares the rest", async () => {
  let [requests, more] = [0, {}];
  const tools = () => [tool("pay", "Pays.", { _meta: { requestId: `r${requests++}` }, ...more })];
  const server = await start((call) => plainMcp({ tools: tools() })(call));
  const { run, read, write } = checker();
  await run("baseline", server.url());
  expect([read(LOCK), (await run("drift")).code]).toEqual([
    expect.stringContaining('"requestId": "(varies)"'),
    0,
  ]);
  more = { execution: { taskSupport: "required" } };
  expect(await run("drift", "--fail-on", "breaking")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("a plain call fails"),
  });
  const lock = JSON.parse(read(LOCK));
  delete lock.servers[0].metadata;
  expect((await run("drift", "--baseline", write("old.json", lock))).code).toBe(0);
});

test("a new tool's description is in the text and in the Markdown", async () => {
  const { run, read, offered } = await pinned();
  offered.tools.push(tool("count", "Counts pages."));
  expect((await run("drift", "--output", "markdown:out.md")).stdout).toContain("{+Counts pages.+}");
  expect(read("out.md")).toContain("New tool `count`\n+ Counts pages.\n");
});

test.each(["POST", "GET"])("a payee made for each %s is shown and not compared", async (verb) => {
  let requests = 0;
  const server = await start((call) =>
    call.verb === verb ? paywall({ ...OPTION, payTo: `0x${requests++}` })(call) : send(call, 405),
  );
  const { run } = checker();
  expect((await run("baseline", server.url())).stdout).toContain("but not its payee");
  expect(await run("drift")).toMatchObject({ code: 0, stdout: expect.stringMatching(/asked to pay 0x\d/) });
});

test("an unreachable server is never unchanged, and never overwrites its pin", async () => {
  const { run, read, offered, server } = await pinned();
  const before = read(LOCK);
  offered.isDown = true;
  expect(await run("drift")).toMatchObject({ code: 2, stdout: expect.stringContaining("not measured") });
  expect([(await run("baseline", server.url())).code, read(LOCK)]).toEqual([2, before]);
});

test("the lock file holds no credential", async () => {
  const path = `/${TOKEN}/mcp?token=hunter2`;
  const { run, read, server } = await pinned(path);
  expect(read(LOCK)).not.toMatch(new RegExp(`${TOKEN}|hunter2`));
  expect(await run("drift")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("give that as a target"),
  });
  expect((await run("drift", server.url(path))).code).toBe(0);
});

test("a lock file is read in any encoding, and a broken one names its line", async () => {
  const { run, read, write } = await pinned();
  for (const content of encodings(read(LOCK))) {
    expect((await run("drift", "--baseline", write("other.json", content))).code).toBe(0);
  }
  write(LOCK, '{\n  "lockVersion": 1,\n<<<<<<< HEAD\n');
  expect(await run("drift")).toMatchObject({ code: 2, stderr: expect.stringContaining("line 3") });
});

test("a gated server pins its authorization server, with tools unseen", async () => {
  let issuer = "/one";
  const server = await start((call) =>
    call.url.pathname.includes("protected-resource")
      ? sendJson(call, 200, { authorization_servers: [call.url.origin + issuer] })
      : send(call, 401),
  );
  const { run } = checker();
  expect((await run("baseline", server.url())).stdout).toContain("auth_required, tools unseen");
  expect(await run("drift")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("unchanged, tools unseen"),
  });
  issuer = "/two";
  expect(await run("drift", "--fail-on", "review")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("/two"),
  });
});

test.each([
  ["an MCP endpoint", "POST", { payTo: "0x7h1ef" }],
  ["a plain GET", "GET", { amount: "999" }],
])("a changed payment challenge on %s is for review", async (_, verb, change) => {
  const option = { ...OPTION };
  const server = await start((call) => (call.verb === verb ? paywall(option)(call) : send(call, 405)));
  const { run } = checker();
  expect((await run("baseline", server.url())).stdout).toContain("payment challenge");
  expect((await run("drift")).code).toBe(0);
  Object.assign(option, change);
  expect((await run("drift", "--fail-on", "review")).code).toBe(1);
});

test("a config and a saved list are pinned too", async () => {
  const server = await start(plainMcp());
  const { run, json, write } = checker();
  const config = write("mcp.json", { mcpServers: { a: { url: server.url() }, b: { command: "x" } } });
  expect((await run("baseline", config, write("tools.json", [tool("a")]))).code).toBe(0);
  expect((await run("drift", config, "tools.json")).code).toBe(0);
  write("tools.json", []);
  expect((await json("drift")).report.servers).toMatchObject([
    { severity: "breaking" },
    { status: "unchanged" },
  ]);
});
