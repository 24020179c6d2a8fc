import fc from "fast-check";
import { expect, test } from "vitest";
import { pastedUrl, readPasted, urlIn } from "../src/pasted/index.ts";

const URL = "https://a.example/mcp";
const config = (server) => JSON.stringify({ mcpServers: { tides: server } }, null, 2);

test.each([
  ...[` ${URL}\n`, `"${URL}"`, `"${URL}",`, `${URL}",`, `'${URL}';`, `\`${URL}\``, `“${URL}”`, `<${URL}>`],
  ...[`(${URL}).`, `${URL})`, `[${URL}]`, `["${URL}"]`, `${URL}.`, `${URL},`, `${URL}。`, `**${URL}**`],
  ...[`[Tides](${URL})`, `- ${URL}`, `\ufeff${URL}\u200b`, `Server URL: ${URL}`, `${URL}, which is down`],
  ...[`"url": "${URL}",`, `url = "${URL}"`, `url: ${URL}`, `"serverUrl":"${URL}"`, `${URL}", "type": "http"`],
  `"url": "https:\\/\\/a.example\\/mcp"`,
  `"tides": { "type": "http", "url": "${URL}" },`,
  `{ "servers": { "tides": { "url": "${URL}", // ours\n }, } }`,
  `[mcp_servers.tides] url = "${URL}"`,
  config({ url: URL, headers: { Referer: "https://b.example/" } }),
  config({ url: URL }).replaceAll("\n", ""),
  config({ url: URL }).slice(0, -6),
  `\`\`\`json\n${config({ url: URL })}\n\`\`\``,
  config({ command: "npx", args: ["-y", "mcp-remote", URL] }),
  `"args": ["mcp-remote", "${URL}"]`,
  `npx mcp-remote ${URL}`,
  `$ npx -y mcp-remote@latest "${URL}" --header "Authorization: Bearer \${TOKEN}"`,
  `claude mcp add --transport http tides ${URL}`,
  `claude mcp add tides -- npx mcp-remote ${URL}`,
  `claude mcp add-json tides '{"type":"http","url":"${URL}"}'`,
  `codex mcp add tides --url ${URL}`,
  ...[
    "{key}",
    "<YOUR API KEY>",
    `\${KEY}`,
    "$KEY",
    "YOUR_KEY",
    "[key]",
    "{{key}}",
    "xxxx",
    "%7Bkey%7D",
    "...",
  ].map((value) => `${URL}?profile=${value}`),
])("%j is the URL", (text) => expect(readPasted(text)).toMatchObject({ kind: "url", url: URL }));

test.each([
  `${URL}/`,
  `${URL}/tides_(v2)`,
  `${URL}?tools=a,b&ids[]=1&filter[kind]=x&list=[1,2]`,
  `${URL}?config={"a":"b","c":1}`,
  `${URL}?from=https://b.example/,https://c.example/`,
  "https://a.example/my server/mcp",
  "http://[::1]:3000/mcp",
  "http://[::1]",
])("%j stays as it is", (text) => expect(readPasted(text)).toMatchObject({ url: text, isPart: false }));

test("a placeholder leaves the rest of the query, and is kept for a registry that lists it", () => {
  const written = `${URL}?tenant=7&key={key}`;
  expect(readPasted(written)).toMatchObject({ url: `${URL}?tenant=7`, written });
});

test.each([
  ["npx -y pkg /some/dir", "pkg", null, "npm", false],
  ["`npx --yes @scope/pkg@1.2.3 --port 80 ~/notes`", "@scope/pkg", "1.2.3", "npm", false],
  ["npx -y pkg .", "pkg", null, "npm", false],
  ["API_KEY=abc npx -y pkg", "pkg", null, "npm", false],
  ["sudo npm install --save-dev pkg@latest", "pkg", null, "npm", false],
  ["cmd /c npx -y pkg C:\\notes", "pkg", null, "npm", false],
  ["uvx --python 3.12 --from pkg==2.0 serve --verbose", "pkg", "2.0", "pypi", false],
  ['python3 -m pip install --upgrade "pkg[cli]"', "pkg", null, "pypi", false],
  ["claude mcp add files -e A=b -- npx -y pkg /tmp", "pkg", null, "npm", false],
  [config({ command: "uvx", args: ["pkg", "--root", "/tmp"] }), "pkg", null, "pypi", false],
  ["npm i pkg other", "pkg", null, "npm", true],
  ["npx pkg && sh run.sh", "pkg", null, "npm", true],
  ["npx pkg\nsh run.sh", "pkg", null, "npm", true],
  [`npx pkg --server ${URL}`, "pkg", null, "npm", true],
  ["uvx --with other pkg", "pkg", null, "pypi", true],
  ["NPM_CONFIG_REGISTRY=x npx pkg", "pkg", null, "npm", true],
  [config({ command: "npx", args: ["pkg"], env: { NODE_OPTIONS: "-r ./x.js" } }), "pkg", null, "npm", true],
])("%j installs a package", (text, name, version, ecosystem, doesMore) => {
  const target = { kind: "package", name, version, ecosystems: [ecosystem] };
  expect(readPasted(text)).toEqual({ kind: "package", target, doesMore });
});

test.each([
  [`${URL} https://b.example/mcp`, "several_servers"],
  [`"${URL}", "https://b.example/mcp"`, "several_servers"],
  [
    JSON.stringify({ mcpServers: { a: { url: URL }, b: { command: "npx", args: ["b"] } } }),
    "several_servers",
  ],
  ["../server", "local_path"],
  [".", "local_path"],
  ["git@code.example:you/mcp", "git"],
  ["weather forecasts", "text"],
  ["npm run build", "text"],
  ["npx --registry https://own.example pkg", "text"],
])("%j is %s", (text, kind) => expect(readPasted(text).kind).toBe(kind));

test("a host needs no scheme, and words are no host", () => {
  expect(pastedUrl(readPasted('"mcp.a.example/sse?key={key}",')).url).toBe("https://mcp.a.example/sse");
  expect(urlIn("(localhost:3000/mcp)")).toBe("localhost:3000/mcp");
  expect(["node.js tools", "weather"].map((text) => pastedUrl(readPasted(text)))).toEqual([null, null]);
});

test("any mix of wrappings gives the URL back, and no text makes the reader throw", () => {
  const wrappings = ['"_"', "(_)", "<_>", "`_`", "_,", "[_]", " _ "];
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.constantFrom(...wrappings), { maxLength: 4 }),
      fc.string(),
      (layers, noise) => {
        expect(urlIn(layers.reduce((text, layer) => layer.replace("_", text), URL))).toBe(URL);
        for (const start of ["", "npx ", '{"url":', URL])
          expect(readPasted(start + noise).kind).toBeDefined();
      },
    ),
    { seed: 17, numRuns: 300 },
  );
});
