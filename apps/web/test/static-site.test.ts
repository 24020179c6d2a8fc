import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { entry } from "@mcp-trust/testkit/registry";
import { afterAll, beforeAll, expect, test } from "vitest";
import { reportsLinkedFrom, startSite, type TestSite } from "./site-world.ts";

let site: TestSite;
const exportAgain = (): Promise<string> => site.product.must(["export", "site"]);
beforeAll(async () => {
  site = await startSite();
  await exportAgain();
});
afterAll(() => site.close());

const inside = (path: string): string => join(site.exportFolder, path);
const read = (path: string): string => readFileSync(inside(path), "utf8");
const entries = (): string[] => readdirSync(site.exportFolder, { recursive: true, encoding: "utf8" });
const files = (): string[] =>
  entries().filter((path) => !path.startsWith(".") && statSync(inside(path)).isFile());

function deadLinks(): string[] {
  const base = "https://files.example/some/where/";
  return files()
    .filter((path) => /\.(?:html|atom)$/.test(path))
    .flatMap((path) =>
      [...read(path).matchAll(/<\w+ [^<>]*?(?:href|src|action)="([^"]*)"([^<>]*)>/g)].flatMap(
        ([, link = "", rest]) => {
          if (link.startsWith("mailto:") || (/^https?:/.test(link) && rest?.includes("nofollow"))) return [];
          const { origin, pathname, hash } = new URL(link, base + path);
          const target = (origin + pathname).replace(/\/$/, "/index.html").replace(base, "");
          const isThere =
            existsSync(inside(target)) && (!hash || read(target).includes(`id="${hash.slice(1)}"`));
          return isThere ? [] : `${path}: ${link}`;
        },
      ),
    );
}

test("no link is dead or leaves the sub-path, and every report can be reached without a script", () => {
  expect(deadLinks()).toEqual([]);
  expect(new Set(reportsLinkedFrom(read("index.html") + read("list/2.html"))).size).toBe(62);
});

test("each name has a file of its own inside the folder, even where case is ignored", () => {
  expect(files().filter((path) => path.startsWith("names"))).toHaveLength(site.rows.length);
  expect(new Set(files().map((path) => path.toLowerCase())).size).toBe(files().length);
  expect(readdirSync(site.product.folder).sort()).toEqual(["data", "site"]);
});

test("no page calls anything safe, and no markup from a server survives", () => {
  for (const path of files().filter((one) => /\.(?:html|svg|atom)$/.test(one)))
    expect(read(path), path).not.toMatch(/\bsafe|<script>|<img src=x|href="javascript|\0|\u202e/i);
});

test("only what changed is written again, and a missing file comes back", async () => {
  const versions = (): Map<string, bigint> =>
    new Map(files().map((path) => [path, statSync(inside(path), { bigint: true }).mtimeNs]));
  const before = versions();
  const rewritten = (): string[] =>
    [...versions()].flatMap(([path, at]) => (before.get(path) === at ? [] : path));
  expect(await exportAgain()).toContain("Wrote 0 files");
  rmSync(inside("method/index.html"));
  await exportAgain();
  expect(rewritten()).toEqual(["method/index.html"]);

  site.rows[7] = entry("com.example/nowhere", ["not a url"], { description: "Reworded" });
  await site.crawl();
  await exportAgain();
  expect(read("names/com.example~nowhere.html")).toContain("Reworded");
  expect(rewritten()).toContain(`endpoints/${site.idOf("tides")}.html`);
  expect(rewritten()).not.toContain("names/com.example~tenants.html");
  expect(rewritten().length).toBeLessThan(before.size / 2);
});

test("after an opt-out no file or folder names the host, and still no link is dead", async () => {
  const host = "flaky.site.localhost";
  expect(entries()).toContain(`a2a/${host}`);
  await site.product.must(["optout", "add", host]);
  await exportAgain();
  const naming = entries().filter(
    (path) => path.includes(host) || (statSync(inside(path)).isFile() && read(path).includes(host)),
  );
  expect(naming).toEqual([]);
  expect(deadLinks()).toEqual([]);
});

test("a slim export has under three files for each endpoint, the same feeds, and no dead link", async () => {
  const feeds = ["index", "drift", "a2a", "a2a-drift", "changes", `endpoints/${site.idOf("notes")}`];
  const feedTexts = (): string[] =>
    feeds.map((name) => read(`api/${name}.json`).replace(/"generatedAt":"[^"]*"/, ""));
  const whole = feedTexts();
  await site.product.must(["export", "site", "--slim"]);
  expect(deadLinks()).toEqual([]);
  expect(feedTexts()).toEqual(whole);
  // Even with the fixed pages, in an index this small.
  expect(files().length).toBeLessThan(3 * JSON.parse(read("api/index.json")).endpoints.length);
  expect(
    files().filter((path) => /^(?:hosts|names|badges|feeds|events|tools|api.tools)[\\/]/.test(path)),
  ).toEqual([]);
  expect(Object.keys(JSON.parse(read("api/openapi.json")).paths).join()).not.toMatch(/badges\/|api\/tools\//);
  const shown = await site.product.run(["show", site.urlOf("tides"), "--index", "site"]);
  expect(shown.stderr).toContain("a slim export has no tool lists");
});
