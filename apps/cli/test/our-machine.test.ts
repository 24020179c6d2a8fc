import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newEpoch, openDatabase } from "@mcp-trust/store";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { Product, siteOf } from "@mcp-trust/testkit/product";
import { folderOf } from "@mcp-trust/testkit/services";
import { expect, onTestFinished, test } from "vitest";
import { AGAIN, hostOf, json, startWorld, statusOf } from "./world.ts";

// A limit on file size fails every write as a full disk does, and fills nothing.
test.skipIf(!folderOf("prlimit"))(
  "when writes fail, run exits with the cause and loses nothing",
  async () => {
    const world = await startWorld(3);
    const product = world.product();
    const running = product.start(["run"], AGAIN);
    const site = await siteOf(running);
    const states = async () => (await json(`${site}api/index.json`)).endpoints.map(({ state }) => state);
    await expect.poll(states).toEqual(["live", "live", "live"]);

    execFileSync("prlimit", [`--pid=${running.process.pid}`, "--fsize=0"]);
    expect(await running.done).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^mcp-trust: the data directory .*File too large.* start again.*\n$/m),
    });
    expect(await statusOf(product)).toMatchObject({ hasIndex: true, byState: { live: 3 } });
  },
);

test("serve, started during a crawl, lets it end and takes the database over", async () => {
  const world = await startWorld(1);
  const held = [];
  world.special[hostOf(0)] = (call) =>
    call.method === "tools/list" && held.length === 0 ? held.push(call) : plainMcp()(call);
  const product = world.product({ MCP_TRUST_TIMEOUT: "60s" });
  const crawl = product.start(["crawl"]);
  await expect.poll(() => held).toHaveLength(1);
  const serve = product.start(["serve"]);
  const site = await siteOf(serve);
  plainMcp()(held[0]);
  expect((await crawl.done).code).toBe(0);

  expect((await json(`${site}api/index.json`)).endpoints).toMatchObject([{ state: "live" }]);
  expect(readdirSync(join(product.dataDir, "lock"))).toEqual([
    expect.stringMatching(`^${serve.process.pid}-`),
  ]);
  serve.process.kill("SIGTERM");
  expect((await serve.done).code).toBe(0);
});

test("a mistyped data directory is no index, and replaces a published site only by force", async () => {
  const world = await startWorld(1);
  const product = world.product();
  const { dataDir } = world.product();
  const mistyped = { MCP_TRUST_DATA_DIR: dataDir };
  // The tests' directories are copies of one, while each new database has an epoch of its own.
  const db = await openDatabase({ databaseUrl: null, dataDir });
  onTestFinished(() => db.close(0));
  await db.write(newEpoch);
  const published = () => JSON.parse(readFileSync(join(product.folder, "site/api/index.json"))).endpoints;
  await product.must(["crawl"]);
  await product.must(["export", "site"]);

  expect(await product.must(["status"], mistyped)).toMatch(/^No index +nothing has been crawled .*data\n/);
  expect(await product.run(["export", "site"], mistyped)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is empty.*--force/),
  });
  expect(published()).toHaveLength(1);
  await product.must(["export", "site", "--force"], mistyped);
  expect(published()).toEqual([]);
});

const scramble = (file) => writeFileSync(file, Buffer.alloc(statSync(file).size, "damage"));

test.each([
  ["its control file is scrambled", (db) => scramble(join(db, "global/pg_control"))],
  ["its log is scrambled", (db) => scramble(join(db, "pg_wal/000000010000000000000001"))],
  ["its table of tables is scrambled", (db) => scramble(join(db, "base/5/1259"))],
  ["its tables are gone", (db) => rmSync(join(db, "base"), { recursive: true })],
  ["its version file is empty", (db) => writeFileSync(join(db, "PG_VERSION"), "")],
])("a data directory is called damaged, in one line, when %s", async (_, damage) => {
  const { dataDir, close } = new Product();
  onTestFinished(close);
  damage(join(dataDir, "db"));
  await expect(openDatabase({ databaseUrl: null, dataDir })).rejects.toThrow(
    /^the data directory .* is damaged \((?!Aborted).+\)\. .*mcp-trust restore FILE.*$/,
  );
});
