import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { isAsset } from "./surface.ts";

/** Everything that an index publishes: the content of each feed, and the name of each other file. */
export async function exported(product) {
  await product.must(["export", "site"]);
  const site = join(product.folder, "site");
  const files = readdirSync(site, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(site, join(parentPath, name)).replaceAll(sep, "/"))
    .filter((path) => !isAsset(path));
  const isFeed = (path) => /^api\/.*(?<!\.schema|openapi)\.json$/.test(path);
  return Object.fromEntries(
    files.map((path) => [path, isFeed(path) && JSON.parse(readFileSync(join(site, path), "utf8"))]),
  );
}

export async function contentsOf(product) {
  const lines = async (...args) =>
    (await product.must(args)).split("\n").filter((line) => /^[^#]/.test(line));
  return {
    site: await exported(product),
    waivers: await lines("waive"),
    optOuts: await lines("optout", "list"),
  };
}

/** Asks `mcp` over stdio whether to connect to this URL. */
export async function preflight(product, target, ...flags) {
  const running = product.start(["mcp", ...flags]);
  const params = { name: "check", arguments: { target, action: "read" } };
  running.process.stdin.end(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
  return JSON.parse((await running.done).stdout).result.structuredContent;
}
