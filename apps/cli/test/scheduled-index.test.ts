import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { copyEmptyData, Product, ROOT } from "@mcp-trust/testkit/product";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { serve } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";

const hasRclone = spawnSync("rclone", ["version"]).status === 0;
const { steps } = parse(readFileSync(join(ROOT, "infra/scheduled-index.yml"), "utf8")).jobs.index;

const FIRST = ["Refuse to replace an index", "Keep out the hosts that asked", "Crawl", "Back up", "Export"];
const LATER = ["Restore", ...FIRST.slice(1)];

test("the workflow backs up before it exports", () => {
  const names = steps.map(({ name }) => name);
  for (const order of [FIRST, LATER]) expect(names.filter((name) => order.includes(name))).toEqual(order);
});

/** Runs the commands of these steps on a runner that has nothing but the build. */
async function runSteps(product, names, more = {}) {
  const cwd = mkdtempSync(join(product.folder, "runner-"));
  symlinkSync(join(ROOT, "dist"), join(cwd, "dist"));
  copyEmptyData(join(cwd, "data"));
  const script = steps.flatMap(({ name, run }) => (names.includes(name) ? run : [])).join("\n");
  const env = { ...product.env, MCP_TRUST_DATA_DIR: "", RCLONE_CONFIG: join(cwd, "rclone.conf"), ...more };
  const shell = spawn("bash", ["-ec", `exec 2>&1\n${script}`], { cwd, env });
  const [output, [code]] = await Promise.all([text(shell.stdout), once(shell, "close")]);
  return { code, output };
}

test.skipIf(!hasRclone)(
  "its commands keep one history from run to run (needs rclone)",
  { timeout: 240_000 },
  async () => {
    const tools = [tool("get")];
    const sites = await serve((call) => plainMcp({ tools })(call));
    const listings = ["a", "b"].map((name) =>
      entry(`x/${name}`, [sites.url("/mcp", `${name}.test.localhost`)]),
    );
    const registry = await serve(registryOf(listings));
    const product = new Product({
      MCP_TRUST_REGISTRY: registry.url("", "127.0.0.1"),
      MCP_TRUST_INTERVAL: "0s",
    });
    onTestFinished(() => Promise.all([product.close(), sites.close(), registry.close()]));
    const [BACKUP, SITE, OLD, OPT_OUTS] = ["private", "public", "old", "optouts.txt"].map((name) =>
      join(product.folder, name),
    );
    Object.assign(product.env, { BACKUP, SITE });
    const published = (path) => JSON.parse(readFileSync(join(SITE, path), "utf8"));

    expect(await runSteps(product, FIRST)).toMatchObject({ code: 0 });
    await product.must(["verify", SITE]);
    const { epoch } = published("api/drift.json");
    cpSync(BACKUP, OLD, { recursive: true });

    tools.push(tool("put"));
    writeFileSync(OPT_OUTS, "b.test.localhost\n");
    expect(await runSteps(product, LATER, { OPT_OUTS })).toMatchObject({ code: 0 });
    await product.must(["verify", SITE]);
    expect(published("api/drift.json")).toMatchObject({ epoch, events: [{ added: ["put"] }] });
    expect(published("data/manifest.json").files[0].rows).toBe(1);
    expect(existsSync(join(SITE, "hosts/b.test.localhost.html"))).toBe(false);

    const refusal = (words) => ({ code: 1, output: expect.stringContaining(words) });
    expect(await runSteps(product, FIRST)).toEqual(refusal("a backup already"));
    expect(await runSteps(product, LATER, { BACKUP: OLD })).toEqual(refusal("older than the checkpoint"));
    expect(await runSteps(product, ["Restore"], { BACKUP: OLD, NEW_LOG: "true" })).toMatchObject({ code: 0 });
  },
);
