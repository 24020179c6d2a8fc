import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { entry } from "@mcp-trust/testkit/registry";
import { afterAll, describe, expect, test } from "vitest";
import { walkFile } from "../src/index.ts";

const folder = mkdtempSync(join(tmpdir(), "registry-file-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(content) {
  writeFileSync(join(folder, "registry"), content);
  const [urls, problems] = [[], []];
  for await (const { listings, odd } of walkFile(join(folder, "registry"))) {
    urls.push(...listings.flatMap(({ remotes }) => remotes.map(({ normalised }) => normalised)));
    problems.push(...odd.map(({ problem }) => problem));
  }
  return { urls, problems };
}

const urls = ["https://a.example/mcp", "https://b.example/mcp"];
const rows = urls.map((url, n) => entry(`com.example/${n}`, [url]));
const pretty = (value) => JSON.stringify(value, null, 2);

describe.each([
  ["a page", pretty({ servers: rows })],
  ["an array", pretty(rows)],
  ["JSON Lines", rows.map((row) => JSON.stringify(row)).join("\n")],
  ["a server.json", pretty(entry("com.example/x", urls).server)],
  ["a list of URLs", `${urls[0]}  # the first\nb.example/mcp`],
])("%s", (_, text) => {
  test.each([
    ["as it is", text],
    ["with a BOM", `\ufeff${text}`],
    ["in UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["in big-endian UTF-16", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["with CRLF and blank lines", `\r\n${text.replaceAll("\n", "\r\n\r\n")}\r\n`],
    ["with comments", `# saved today\n// by hand\n${text}\n`],
    ["gzipped", gzipSync(text)],
  ])("%s", async (_form, content) => {
    expect(await read(content)).toEqual({ urls, problems: [] });
  });
});

test("of several versions with no word on which is latest, the highest is taken", async () => {
  const versions = ["1.10.0", "1.9.0"].map(
    (version, n) => entry("com.example/x", [urls[n]], { version }).server,
  );
  expect((await read(pretty(versions))).urls).toEqual([urls[0]]);
});

test("a bad line is named and spoils only itself", async () => {
  expect(await read(`${urls[0]}\nnot a url\n`)).toEqual({
    urls: [urls[0]],
    problems: [expect.stringMatching(/^line 2:/)],
  });
});

test.each([
  ["broken JSON", '{\n "servers": [\n  {"name" 1}\n ]\n}', /line 3/],
  ["an empty file", "", /no server entry/],
  ["some other file", "Dear all,\nhello.", /no server entry.*line 1/],
  ["deep nesting", "[".repeat(100_000), /nested too deep/],
])("%s is refused with its cause", async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
