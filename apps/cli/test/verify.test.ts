import { generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tool } from "@mcp-trust/testkit/mcp";
import { siteOf } from "@mcp-trust/testkit/product";
import { hasPostgres, query, startPostgres } from "@mcp-trust/testkit/services";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checker } from "./checker.ts";
import { AGAIN, hostOf, startWorld } from "./world.ts";

describe.skipIf(!hasPostgres)("the signed log, on Postgres", () => {
  let postgres = null;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());
  const newDatabase = async () => ({ DATABASE_URL: await postgres.newDatabase() });

  test("three workers, killed as they write, and an opt-out leave a log that verifies; an edit does not", async () => {
    const [world, env] = [await startWorld(12), await newDatabase()];
    const product = world.product({ ...env, MCP_TRUST_INTERVAL: "1s", MCP_TRUST_TIMEOUT: "3s" });
    const entries = async () => (await query(env.DATABASE_URL, "select from log_entries")).length;
    let version = 0;
    async function changeTools() {
      const before = await entries();
      world.tools = [tool("first"), tool(`tool_${++version}`)];
      await expect.poll(entries, { interval: 10 }).toBeGreaterThan(before + 5);
    }
    const parts = ["serve", "scheduler", "worker", "worker", "worker"].map((role) => product.start([role]));
    const site = await siteOf(parts[0]);
    await expect.poll(async () => (await fetch(`${site}log/checkpoint`)).status).toBe(200);
    await changeTools();
    await product.must(["verify", site]);
    const watch = ["watch", "--once", "--index", site, world.urlOf(1)];
    await product.must(watch);
    for (const worker of parts.slice(2, 4)) {
      await changeTools();
      worker.process.kill("SIGKILL");
    }
    await product.must(["optout", "add", hostOf(0)]);
    await changeTools();
    parts[1].process.kill("SIGKILL");
    const size = await entries();
    const signed = async () => Number((await (await fetch(`${site}log/checkpoint`)).text()).split("\n")[1]);
    await expect.poll(signed).toBeGreaterThanOrEqual(size);
    parts[4].process.kill("SIGKILL");
    const printed = await product.must(["verify", site]);
    expect(printed).toMatch(/^VERIFIED .*\nThe log extends/);
    expect(printed).toMatch(
      /erased since the last run. The log cannot tell an opt-out from suppression.\n {2}entry \d/,
    );
    expect(await product.run(watch)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("erased since"),
    });

    await query(env.DATABASE_URL, "update events set severity = 'cosmetic'");
    expect(await product.run(["verify", site])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^FAILED/),
    });
    const [told, again] = [await product.run(watch), await product.run(watch)];
    expect([told.code, told.stdout]).toEqual([1, expect.stringContaining("fails verification")]);
    expect([again.code, again.stdout]).toEqual([1, ""]);
  }, 180_000);

  test("restore begins another log, and --continue keeps it only from the newest backup", async () => {
    const world = await startWorld(2);
    const product = world.product(await newDatabase());
    const read = (path) => readFileSync(join(product.folder, path), "utf8");
    const epoch = () => JSON.parse(read("site/api/drift.json")).epoch;
    const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    writeFileSync(join(product.folder, "key.pem"), pem.replaceAll("\n", "\r\n"));
    await product.must(["crawl", "--log-key", "key.pem"]);
    await product.must(["backup", "old"]);
    world.tools = [tool("second")];
    await product.must(["crawl"], { ...AGAIN, MCP_TRUST_LOG_KEY: pem });
    await product.must(["backup", "new"]);
    await product.must(["export", "site"]);
    await product.must(["verify", "site"]);
    const before = epoch();

    const next = await newDatabase();
    const refused = await product.run(["restore", "old", "--continue", "--published", "site"], next);
    expect([refused.code, refused.stderr]).toEqual([
      1,
      expect.stringContaining("its log has 2 of 6 entries"),
    ]);
    await product.must(["restore", "new", "--continue", "--published", "site"], next);
    await product.must(["export", "site"], next);
    expect([await product.must(["verify", "site"]), epoch()]).toEqual([
      expect.stringContaining("extends"),
      before,
    ]);

    const last = await newDatabase();
    const key = (await product.must(["restore", "old"], last)).trim().split("\n").at(-1);
    await product.must(["export", "site"], last);
    const another = await product.run(["verify", "site"]);
    expect([another.code, another.stdout]).toEqual([1, expect.stringContaining(`--key ${key}`)]);
    expect(JSON.parse(await product.must(["verify", "site", "--key", key, "--json"]))).toMatchObject({
      key,
      previousSize: null,
    });
    expect(epoch()).not.toBe(before);
  }, 180_000);
});

test.each([
  [["verify", "."], 2, "it has no log/checkpoint"],
  [["verify", "index.example"], 3, "neither a folder nor a URL"],
  [["verify", ".", "--state", "notes.json"], 3, "notes.json cannot be read"],
  [["restore", "backup", "--continue"], 3, "needs --published or --public-url"],
  [["restore", "backup", "--log-key", "s3cret"], 3, "must be an Ed25519 private key"],
])("%j exits with %i", async (args, expected, cause) => {
  const { run, write, read } = checker();
  write("notes.json", "my notes");
  const { code, stdout, stderr } = await run(...args);
  expect([code, stdout + stderr, read("notes.json")]).toEqual([
    expected,
    expect.stringContaining(cause),
    "my notes",
  ]);
  expect(stderr).not.toContain("s3cret");
});
