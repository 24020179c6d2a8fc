// Installs the package outside the checkout, from a tarball and from a git URL, and runs it as a user would.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { root } from "./install.mjs";

const scratch = mkdtempSync(join(tmpdir(), "mcp-trust-package-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

async function npm(cwd, ...args) {
  const { stdout } = await promisify(execFile)("npm", [...args, "--silent"], { cwd });
  return stdout.trim();
}

async function demoShowsDrift(command) {
  const demo = spawn(command, ["demo", "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
    timeout: 90_000,
  });
  const exited = once(demo, "exit");
  const [printed] = await Promise.race([once(demo.stdout, "data"), exited]);
  const [site] = /http\S+/.exec(printed) ?? assert.fail("the demo printed no URL");
  const { events } = await (await fetch(`${site}api/drift.json`)).json();
  const assets = ["style.css", "site.js", "search.js", "icon.svg"];
  const statuses = await Promise.all(assets.map(async (name) => (await fetch(site + name)).status));
  demo.kill("SIGINT");
  assert.deepEqual([events.length > 0, statuses, (await exited)[0]], [true, [200, 200, 200, 200], 0]);
}

function crawlRuns(command, cwd) {
  // The guard refuses this address, so the crawl sends nothing.
  writeFileSync(join(cwd, "urls.txt"), "http://127.0.0.2/mcp\n");
  const args = ["crawl", "--registry", "urls.txt", "--only-net", "127.0.0.1/32", "--log-level", "error"];
  const summary = JSON.parse(execFileSync(command, args, { cwd, env: { PATH: process.env.PATH } }));
  assert.deepEqual([summary.probed, summary.byState], [1, { not_probed: 1 }]);
}

const PROGRAM = `import { check, checkDiscovery, type DiscoveryReport } from "mcp-trust-index";
import * as browser from "mcp-trust-index/browser";
import { cardValidator } from "mcp-trust-index/validate";

const fetch = async () => new Response(null, { status: 404 });
const reports: DiscoveryReport[] = [
  await checkDiscovery({ mcpUrl: "https://a.example/mcp" }, { fetch, validateCard: cardValidator() }),
  await browser.checkDiscovery({ mcpUrl: "https://a.example/mcp" }, { fetch, validateCard: browser.validateCard }),
];
// @ts-expect-error: the types are real
browser.SPEC_REFS["card.found"].nothing;
const { status } = await check({ tools: [] });
console.log(JSON.stringify([reports.map(({ failed }) => failed), cardValidator()([]), status]));
`;

function typeScriptImportsAll(cwd) {
  writeFileSync(join(cwd, "program.mts"), PROGRAM);
  const flags = ["--strict", "--module", "nodenext", "--target", "es2023", "program.mts"];
  execFileSync(join(root, "node_modules", ".bin", "tsc"), flags, { cwd, stdio: "inherit" });
  const printed = JSON.parse(execFileSync(process.execPath, ["program.mjs"], { cwd }));
  assert.deepEqual(printed, [[1, 1], "the card must be an object", "PASS"]);
}

async function installed(name, source) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  await npm(folder, "install", "--no-audit", source);
  const command = join(folder, "node_modules", ".bin", "mcp-trust");
  crawlRuns(command, folder);
  typeScriptImportsAll(folder);
  console.log(`ok   installed from ${name}: crawl runs, and TypeScript imports each entry point`);
  return command;
}

async function fromTarball() {
  const packed = await npm(root, "pack", "--pack-destination", scratch);
  await demoShowsDrift(await installed("tarball", join(scratch, packed.split("\n").at(-1))));
  console.log("ok   the installed demo shows a change, and serves its styles and scripts");
}

await Promise.all([fromTarball(), installed("git", `git+${pathToFileURL(root).href}`)]);
