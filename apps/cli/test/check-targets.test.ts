import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { expect, test } from "vitest";
import { checker, encodings, idsOf, start } from "./checker.ts";

const SECRET = "hunter2hunter2";
const pretty = (value) => JSON.stringify(value, null, 2);
const local = { command: "touch", args: ["ran", SECRET], env: { KEY: SECRET } };
const headers = { Authorization: `Bearer ${SECRET}` };
const wrapped = (url) => ["/c", "npx", "-y", "mcp-remote@latest", "--header", `X-Key: ${SECRET}`, url];

test.each([
  [
    "Claude and Cursor",
    (url) => pretty({ mcpServers: { remote: { url: `${url}?token=${SECRET}`, headers }, local } }),
  ],
  [
    "Claude Code's projects",
    (url) => pretty({ projects: { app: { mcpServers: { remote: { url }, local } } } }),
  ],
  ["Windsurf", (url) => pretty({ mcpServers: { remote: { serverUrl: `${url}?k=$\{env:K}` }, local } })],
  [
    "VS Code",
    (url) => `// Ours\n{ "servers": { "remote": { "url": "${url}", }, "local": ${pretty(local)} } }`,
  ],
  ["VS Code's settings", (url) => pretty({ mcp: { servers: { remote: { url, headers }, local } } })],
  ["mcp-remote", (url) => pretty({ mcpServers: { remote: { command: "cmd", args: wrapped(url) }, local } })],
  [
    "Codex",
    (url) =>
      `# Ours\n[mcp_servers.remote]\nurl = "${url}"\nbearer_token = "${SECRET}"\n[mcp_servers.local]\ncommand = "touch"`,
  ],
])("a config of %s: remotes are checked, stdio is skipped, secrets stay", async (_, config) => {
  const server = await start(plainMcp());
  const { run, write, read } = checker();
  const { code, stdout, stderr } = await run(
    "check",
    write("config", config(server.url())),
    "--save",
    "saved",
  );
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^PASS {2}remote [\s\S]*SKIPPED {2}local: a stdio/),
  ]);
  expect(stdout + stderr + read("saved") + JSON.stringify(server.log)).not.toContain(SECRET);
  expect(() => read("ran")).toThrow();
});

test("a config with nothing to check does not pass", async () => {
  const { json, write } = checker();
  const config = { mcpServers: { local, templated: { url: "https://$HOST/mcp" } } };
  const { code, report } = await json("check", write("mcp.json", config));
  expect([code, ...report.map(({ status }) => status)]).toEqual([2, "SKIPPED", "SKIPPED"]);
});

test("a server.json has its templates filled from their defaults", async () => {
  const server = await start(plainMcp());
  const { json, write } = checker();
  const remotes = [
    { url: server.url("/{path}"), variables: { path: { default: "eu" } } },
    { url: "https://{host}/" },
  ];
  const { report } = await json("check", write("server.json", { name: "a/b", remotes }));
  expect(report).toMatchObject([{ url: server.url("/eu"), status: "PASS" }, { status: "SKIPPED" }]);
});

test("a saved list gets findings and no score, in each form and encoding", async () => {
  const tools = [tool("é"), { name: "bad" }];
  const reply = { jsonrpc: "2.0", id: 1, result: { tools } };
  const forms = [tools, { tools }, reply, `event: message\ndata: ${JSON.stringify(reply)}\n\n`];
  const { json, write } = checker();
  const files = [...forms, ...encodings(pretty(reply))].map((content, n) => write(`${n}.json`, content));
  const { code, report } = await json("check", ...files);
  expect([code, report[0].score, report[0].toolCount, idsOf(report[0])[0]]).toEqual([
    1,
    null,
    2,
    "invalid_tool",
  ]);
  expect(report).toEqual(files.map(() => report[0]));
});

test("configs give the same result in each encoding", async () => {
  const server = await start(plainMcp());
  const { json, write } = checker();
  const configs = (url) => [pretty({ mcpServers: { é: { url } } }), `[mcp_servers."é"]\nurl = "${url}"\n`];
  const files = [0, 1, 2, 3, 4, 5].map((n) =>
    write(`c${n}`, configs(server.url(`/${n}`)).flatMap(encodings)[n]),
  );
  const { report } = await json("check", ...files);
  expect(report.map(({ name, status }) => name + status)).toEqual(files.map(() => "éPASS"));
});

test.each([
  ["a.json", encodings(`{\n  "mcpServers": {\n    "a": ${SECRET}\n  }\n}`)[1], "line 3 is not valid JSON"],
  ["a.toml", `[mcp_servers.a]\nkey = ${SECRET}\n`, "line 2 is not valid TOML"],
  ["a.json", "", "it is empty"],
  ["a.json", { name: "a package" }, "it is not a client config"],
  ["a.json", { schemaVersion: 1, state: "live", observation: {} }, "its observation.schemaVersion"],
  ["other.json", null, "there is no such file"],
])("a broken %s is named in one line", async (name, content, cause) => {
  const { run, write } = checker();
  const { code, stderr } = await run("check", content === null ? name : write(name, content));
  expect([code, stderr.split("\n").length, stderr]).toEqual([3, 2, expect.stringContaining(cause)]);
  expect(stderr).not.toContain(SECRET);
});
