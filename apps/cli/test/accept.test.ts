import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { send } from "@mcp-trust/testkit/server";
import { OPTION, paywall } from "@mcp-trust/testkit/x402";
import { expect, test } from "vitest";
import { acceptCommand } from "../src/formats/next-command.ts";
import { checker, POISON, start, TOKEN } from "./checker.ts";

const LOCK = "mcp-trust.lock.json";

test("accept pins what was reviewed and nothing else, and baseline shows what it overwrites", async () => {
  const reviewed = {
    tools: [tool("search", "Finds pages by author.")],
    instructions: undefined,
    isDown: false,
  };
  const offered = { tools: [tool("search", "Finds pages by title.")] };
  const url = (await start((call) => (offered.isDown ? send(call, 503) : plainMcp(offered)(call)))).url();
  const { run, json, read } = checker();
  await run("baseline", url);
  const before = read(LOCK);
  Object.assign(offered, reviewed);
  const [{ seenHash }] = (await json("drift", "--output", "text:out")).report.servers;
  expect(read("out")).toContain(`mcp-trust accept ${url} --hash ${seenHash} --reason TEXT`);
  const accept = () => run("accept", url, "--hash", seenHash, "--reason", "Read by the team");

  offered.instructions = POISON;
  expect(await accept()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/review[\s\S]*Not accepted/),
  });
  offered.isDown = true;
  expect([(await accept()).code, read(LOCK)]).toEqual([2, before]);

  Object.assign(offered, reviewed);
  expect((await accept()).code).toBe(0);
  const accepted = read(LOCK);
  expect(JSON.parse(accepted).servers[0].accepted).toEqual({ hash: seenHash, reason: "Read by the team" });
  expect([(await run("baseline", url)).stdout, read(LOCK)]).toEqual([
    expect.not.stringContaining("replaces"),
    accepted,
  ]);

  offered.tools = [];
  expect((await run("baseline", url)).stdout).toMatch(/breaking .*search[\s\S]*replaces a pin/);
  expect(read(LOCK)).not.toContain("Read by the team");
});

test("a payment challenge at a masked URL is accepted through its config", async () => {
  const option = { ...OPTION };
  const server = await start((call) => (call.verb === "GET" ? paywall(option)(call) : send(call, 405)));
  const { run, json, write } = checker();
  const config = write("mcp.json", { mcpServers: { paid: { url: server.url(`/${TOKEN}`) } } });
  await run("baseline", config);
  option.amount = "999";
  const [{ command }] = (await json("drift", config)).report.servers;
  expect(command).not.toContain(TOKEN);
  expect([(await run(...command.split(" ").slice(1))).code, (await run("drift", config)).code]).toEqual([
    0, 0,
  ]);
});

test.each([
  ["https://a.example/m?a=1&b=';x", {}, "'https://a.example/m?a=1&b='\\'';x' --hash h --reason"],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a variable as users write it
  ["https://a.example/", { header: ["Authorization: Bearer ${T}"] }, "--header 'Authorization: Bearer ${T}'"],
  ["https://a.example/", { header: ["X-Key: hunter2"] }, "--header 'X-Key: VALUE' --reason"],
  ["https://a.example/", { baseline: "my lock.json" }, "--baseline 'my lock.json'"],
])("the command for %s with %j is safe to paste", (url, flags, expected) => {
  const target = { shown: url, subject: { kind: "url", url } };
  expect(acceptCommand(target, { seenHash: "h" }, { login: true, ...flags })).toContain(expected);
});
