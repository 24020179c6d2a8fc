// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configs write their variables this way
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { configEntries, installedConfigs, parseDocument, withoutFences } from "../src/clients/index.ts";
import { bridgeOf } from "../src/commands/bridge.ts";
import { packageRunBy } from "../src/commands/run-package.ts";
import { splitWords, withScriptSplit } from "../src/commands/words.ts";
import { readRegistryFile } from "../src/registry-file.ts";

const url = "https://a.example/mcp";
const headers = { Authorization: "Bearer ${T}" };
const a = { url, headers };
const json = (value) => JSON.stringify(value, null, 2);
const words = (line) => withScriptSplit(splitWords(line));

function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "clients-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const bridged = {
  args: ["-y", "mcp-remote", url, "--header", "Authorization:${H}"],
  env: { H: "Bearer ${T}" },
};
const CONFIGS = [
  ["a plugin", json({ a })],
  ["a plugin whose server is called mcp", json({ a, mcp: { command: "x" } })],
  ["OpenCode", json({ $schema: "x", mcp: { a: { type: "remote", ...a } } })],
  ["OpenCode 2", json({ mcp: { timeout: { startup: 5 }, servers: { a } } })],
  ["Zed", `// Settings\n${json({ theme: "One", context_servers: { a } })}`],
  ["Zed, with a bridge", json({ context_servers: { a: { command: { path: "npx", ...bridged } } } })],
  [
    "Claude Desktop on Windows",
    json({ mcpServers: { a: { command: "C:\\Program Files\\nodejs\\npx.cmd", ...bridged } } }),
  ],
  ["Amp", json({ "amp.mcpServers": { a } })],
  ["Gemini CLI", json({ mcp: { allowed: ["a"] }, mcpServers: { a: { httpUrl: url, headers } } })],
  ["Copilot for JetBrains", json({ servers: { a: { url, requestInit: { headers } } } })],
  ["a dev container", json({ customizations: { vscode: { mcp: { servers: { a } } } } })],
  ["a VS Code workspace", json({ folders: [], settings: { mcp: { servers: { a } } } })],
  ["Codex", `[mcp_servers.a]\nurl = "${url}"\nbearer_token_env_var = "T"`],
  ["Continue", `name: Ours\nmcpServers:\n  - name: a\n    url: ${url}\n    apiKey: \${T}`],
  [
    "Continue, with headers",
    `mcpServers:\n- name: a\n  url: ${url}\n  requestOptions: {headers: ${JSON.stringify(headers)}}`,
  ],
  [
    "Goose",
    `extensions:\n  developer: {type: builtin}\n  a:\n    uri: ${url}\n    headers:\n      Authorization: Bearer \${T}`,
  ],
  ["LibreChat", `---\nmcpServers:\n  a:\n    url: ${url}\n    headers:\n      Authorization: "Bearer {{T}}"`],
  [
    "a README",
    `Add this:\n\n\`\`\`sh\nnpm i\n\`\`\`\n\n\`\`\`json\n${json({ mcpServers: { a } })}\n\`\`\`\nDone.`,
  ],
  ["a snippet with no outer braces", `"mcpServers": ${json({ a })},`],
];

test.each(CONFIGS)("%s gives its name, URL and headers", async (_, text) => {
  const [part] = withoutFences("config", text);
  expect(configEntries(await parseDocument("config", part))[0]).toMatchObject({ name: "a", url, headers });
});

test.each(CONFIGS)("as a registry, %s gives its URL and no header", async (_, text) => {
  const entries = await readRegistryFile(join(folderWith({ config: text }), "config"));
  expect(entries).toMatchObject([{ isBareUrl: true, remotes: [{ normalised: url, problem: null }] }]);
  expect(json(entries)).not.toContain("Bearer");
});

test("as a registry, a config's URL with a token is masked and barred from probing", async () => {
  const token = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4";
  const urls = [`https://a.example/${token}/mcp`, `${url}?key=${token}`, `https://me:${token}@a.example/`];
  const config = json({ mcpServers: { ...urls.map((url) => ({ url })) } });
  const entries = await readRegistryFile(join(folderWith({ config }), "config"));
  expect(entries.map(({ remotes }) => remotes[0].problem)).toEqual(urls.map(() => "credential"));
  expect(json(entries.map(({ entry, remotes }) => [entry, remotes[0].shown]))).not.toContain(token);
});

test.each([
  [{ name: "a/b", version: "1", remotes: [{ url }] }],
  [{ servers: [{ url }] }],
  [{ name: "a package", repository: { url } }],
  [{ server: { name: "a/b" }, _meta: {} }],
])("%j is no config", (value) => expect(configEntries(value)).toBeNull());

test.each([
  ["a: 1\nb: [hunter2\nc: 2", /^line \d is not valid YAML$/],
  ["a: &a [*a]", /^it is not valid YAML$/],
  [`a: ${"x".repeat(2 ** 20)}`, /over 1 MiB/],
])("bad YAML %# is refused, and not quoted", (text, cause) =>
  expect(parseDocument("c", text)).rejects.toThrow(cause),
);

test.each([
  [`mcp-proxy ${url}`, { url, sseOnly: false }],
  [`/opt/bin/mcp-proxy.exe --transport=sse ${url}`, { url, sseOnly: true }],
  [
    `uvx mcp-proxy --headers X-Key 'a: b' --transport streamablehttp ${url}`,
    { url, headers: { "X-Key": "a: b" } },
  ],
  [`docker run -i ghcr.io/x/mcp-proxy:v1 ${url}`, { url }],
  [`uvx --from mcp-proxy==0.9 mcp-proxy ${url}`, { url }],
  [`uvx mcp-proxy-for-aws@latest ${url} --region eu`, { url }],
  [
    `npx -y supergateway --sse ${url} --oauth2Bearer k`,
    { url, sseOnly: true, headers: { Authorization: "Bearer k" } },
  ],
  [`npx supergateway --streamableHttp=${url}`, { url, sseOnly: false }],
  [`sh -c "npx mcp-remote@1 --resource https://b.example '${url}' 9000"`, { url }],
  [`npx mcp-remote --some-new-switch ${url}`, { url }],
  [`npx mcp-remote ${url} --transport sse-first`, { url, sseOnly: false }],
  [`nix-shell --run "npx mcp-remote ${url}"`, { url }],
  [`uvx fastmcp run ${url}`, { url }],
  [`npx supergateway --stdio "x" --baseUrl ${url}`, null],
  [`mcp-proxy --port 80 -- npx server ${url}`, null],
  [`npx some-server --api ${url}`, null],
  ["uv run --with fastmcp fastmcp run ${workspaceFolder}/server.py", null],
  [`uv run --with fastmcp server.py ${url}`, null],
])("the bridge in %s", (line, bridge) => {
  expect(bridgeOf(words(line))).toEqual(bridge && expect.objectContaining(bridge));
});

test.each([
  ["npx -y @a/b@1.2.3 /home", "npm @a/b 1.2.3"],
  ["cmd /c npx.cmd --yes b@latest", "npm b null"],
  ["npx --package=b@1.0.0 c", "npm b 1.0.0"],
  ["pnpm dlx b", "npm b null"],
  ["uvx --python 3.12 --with c b==1.2 --flag", "pypi b 1.2"],
  ["bash -lc 'uv tool run --from b[all]@2.0 c'", "pypi b 2.0"],
  ["uvx --from git+https://a.example/b c", null],
  ["npx --registry https://a.example b", null],
  ["npx ./local", null],
  ["node server.js", null],
])("the package in %s", (line, expected) => {
  const found = packageRunBy(words(line));
  expect(found && `${found.ecosystems} ${found.name} ${found.version}`).toBe(expected);
});

test.each([
  ["linux", [".config/Claude/claude_desktop_config.json", ".config/Code/User/profiles/x/mcp.json"]],
  ["darwin", [".config/zed/settings.json", "Library/Application Support/Code/User/mcp.json"]],
  [
    "win32",
    ["AppData/Roaming/Block/goose/config/config.yaml", "AppData/Roaming/Claude/claude_desktop_config.json"],
  ],
])("configs are found on %s", (platform, own) => {
  const found = [
    ...own,
    ".claude.json",
    ".cursor/mcp.json",
    "repo/.mcp.json",
    "repo/app/.roo/mcp.json",
    "plugin/.mcp.json",
  ];
  const others = [
    "repo/.git/HEAD",
    "repo/other/.mcp.json",
    ".claude/plugins/cache/old/.mcp.json",
    ".claude/plugins/installed_plugins.json",
  ];
  const home = folderWith(Object.fromEntries([...found, ...others].map((path) => [path, "{}"])));
  writeFileSync(
    join(home, others.at(-1)),
    json({ plugins: { "p@m": [{ installPath: join(home, "plugin") }] } }),
  );
  const files = installedConfigs({ platform, home, cwd: join(home, "repo/app"), env: {} });
  expect(files.sort()).toEqual(found.map((path) => join(home, path)).sort());
});
