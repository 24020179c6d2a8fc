import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { sha256 } from "@mcp-trust/drift";
import { backup, excludeHost, restore, verifyBackup } from "@mcp-trust/store";
import { signLog, startLog } from "@mcp-trust/store/log";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { tool } from "@mcp-trust/testkit/mcp";
import pg from "pg";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { live } from "../../../packages/judge/test/rounds.ts";
import { emptyTables, POLITE, round, rows, tableNames } from "../../../packages/store/test/rig.ts";
import { ExportFolder } from "../src/export/folder.ts";
import { exportSite } from "../src/index.ts";
import { ROUTES } from "../src/routes.ts";
import { CHANGES, fillIndex } from "./index-changes.ts";

const SETTINGS = { ...POLITE, publicUrl: null, contact: null };
/** For a longer search, give others: EXPORT_SEEDS=2,3,4. */
const SEEDS = (process.env.EXPORT_SEEDS ?? "1").split(",");

let [index, db, site] = [null, null, ""];
beforeAll(async () => {
  index = await emptyIndex();
  db = index.db;
  site = join(index.folder, "site");
  vi.useFakeTimers({ toFake: ["Date"] });
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => {
  vi.useRealTimers();
  return index.close();
});

async function startAfresh() {
  vi.setSystemTime(vi.getRealSystemTime() + 60_000);
  await emptyTables(db);
  await db.write((tx) => startLog(tx, { publicUrl: null, logKey: null }));
  await fillIndex(db);
  rmSync(site, { recursive: true, force: true });
  await exportTo(site);
}

async function exportTo(folder, { settings = SETTINGS, ...options } = {}) {
  await signLog(db);
  return exportSite(db, settings, folder, options);
}

/** Every file and folder, the export's own bookkeeping too. */
function contentsOf(folder) {
  const read = (path) => (statSync(path).isFile() ? readFileSync(path, "latin1") : "a folder");
  return new Map(readdirSync(folder, { recursive: true }).map((path) => [path, read(join(folder, path))]));
}

/** Exports again, and gives the paths at which that differs from a first export. */
async function differences(options) {
  const fresh = join(index.folder, "fresh");
  rmSync(fresh, { recursive: true, force: true });
  await exportTo(site, options);
  await exportTo(fresh, options);
  const [ours, wanted] = [contentsOf(site), contentsOf(fresh)];
  const timeless = (text) => text?.replace(/"generatedAt":"[^"]*"/, "");
  return [...new Set([...ours.keys(), ...wanted.keys()])].filter(
    (path) => path !== ".mcp-trust-files" && timeless(ours.get(path)) !== timeless(wanted.get(path)),
  );
}

function picker(seed) {
  let draws = 0;
  return (items) => items[Number.parseInt(sha256(`${seed} ${draws++}`).slice(0, 8), 16) % items.length];
}

test.each(SEEDS)("after any change an export gives what a first one would, seed %s", async (seed) => {
  await startAfresh();
  const pick = picker(seed);
  const left = [...Object.keys(CHANGES), "a probe", "a probe", "the passing of days"];
  for (const past = []; left.length > 0; ) {
    const [change] = left.splice(pick([...left.keys()]), 1);
    past.push(change);
    await CHANGES[change](db, pick);
    expect(await differences(), past.join(", ")).toEqual([]);
    const texts = [...contentsOf(site)].join();
    for (const { host } of await rows(db, "select host from opt_outs"))
      expect(texts.replaceAll(`x/${host}`, "").includes(`/${host}`), host).toBe(false);
  }
});

test("after a quiet probe, no other endpoint's report or line is made", async () => {
  await startAfresh();
  await round(db, "n13.example", live([tool("find"), tool("send")]));
  const write = vi.spyOn(ExportFolder.prototype, "write");
  const search = join(site, "search.json");
  // Only a line that is copied keeps this.
  writeFileSync(search, readFileSync(search, "utf8").replaceAll('"description":""', '"description":"old"'));
  await exportTo(site);
  const { rows: found } = JSON.parse(readFileSync(search, "utf8"));
  expect(found.filter(({ description }) => description !== "old").map(({ host }) => host)).toEqual([
    "n13.example",
  ]);
  const [{ id }] = await rows(db, "select id from endpoints where host = 'n13.example'");
  const made = write.mock.calls.map(([path]) => path);
  expect(made.filter((path) => /^(?:endpoints|hosts|names|events|operators)\//.test(path))).toEqual([
    `endpoints/${id}.html`,
    "hosts/n13.example.html",
    "names/x~both.html",
    "names/x~n13.example.html",
  ]);
});

/** What a route may read although its stamps do not. */
const COVERED = [
  // Written only together with the row of an endpoint, a host's agent or a listing.
  ...["records", "daily_totals", "server_cards", "texts", "text_uses"],
  // Written only together with `erasure`.
  ...["operator_notes", "opt_out_erasures"],
  "index_state epoch",
];

test("each route that gives stamps reads for them whatever its files read", async () => {
  const tables = await tableNames(db);
  const query = vi.spyOn(pg.Client.prototype, "query");
  async function read(route, keep) {
    query.mockClear();
    const here = { db, settings: SETTINGS, now: new Date(), isExport: true, remember: (_key, get) => get() };
    let isStamped = false;
    for await (const [, { body }, stamp] of route.files(here, { keep: () => keep, note() {}, noted() {} })) {
      isStamped ||= stamp !== undefined;
      if (typeof body !== "string") for await (const _ of body);
    }
    const sources = query.mock.calls.flatMap(([given, values]) =>
      [...(given.text ?? given).matchAll(/(?:from|join) "?(\w+)/g)]
        .filter(([, name]) => tables.includes(name))
        .map(([, name]) => (name === "index_state" ? `${name} ${values[0]}` : name)),
    );
    return { isStamped, sources: new Set(sources) };
  }
  let stamped = 0;
  for (const route of ROUTES.filter(({ files }) => files)) {
    const { isStamped, sources } = await read(route, false);
    if (!isStamped) continue;
    stamped++;
    const known = [...(await read(route, true)).sources, ...COVERED];
    expect(
      [...sources].filter((name) => !known.includes(name)),
      route.pattern.source,
    ).toEqual([]);
  }
  expect(stamped).toBeGreaterThan(8);
});

test("the next export mends what one that was cut short had replaced", async () => {
  const write = ExportFolder.prototype.write;
  vi.spyOn(ExportFolder.prototype, "write").mockImplementation(function (path, ...rest) {
    if (path.startsWith("hosts/")) throw new Error("cut short");
    return write.call(this, path, ...rest);
  });
  const settings = { ...SETTINGS, exportUrl: "https://elsewhere.example" };
  await expect(exportTo(site, { settings })).rejects.toThrow("cut short");
  vi.restoreAllMocks();
  expect(await differences()).toEqual([]);
});

test("a deleted file comes back, an added one stays, and a damaged list is mended", async () => {
  rmSync(join(site, "badges"), { recursive: true });
  rmSync(join(site, "search.json"));
  truncateSync(join(site, "api", "index.json"), 1000);
  for (const name of ["tools", "endpoints"])
    writeFileSync(join(site, "data", `${name}.jsonl.gz`), "x".repeat(5000));
  writeFileSync(join(site, "hosts", "mine.html"), "");
  expect(await differences()).toEqual([join("hosts", "mine.html")]);
  rmSync(join(site, "hosts", "mine.html"));
});

test("a folder from the first release, whose ledger has only paths, is brought up to date", async () => {
  const ledger = join(site, ".mcp-trust-files");
  writeFileSync(ledger, `${readFileSync(ledger, "utf8").replace(/^#.*\n/gm, "")}gone/file.html\n`);
  writeFileSync(join(site, ".mcp-trust-stamp"), sha256("another program"));
  mkdirSync(join(site, "gone"));
  for (const path of ["gone/file.html", "hosts/n13.example.html"]) writeFileSync(join(site, path), "old");
  expect(await differences()).toEqual([]);
});

test.each([
  ["--slim", { slim: true }],
  ["no --slim", {}],
  ["another setting", { settings: { ...SETTINGS, intervalMs: 2 * SETTINGS.intervalMs } }],
])("an export with %s replaces what it must", async (_what, options) => {
  expect(await differences(options)).toEqual([]);
});

test("after a restore nothing is taken on trust, and a host that opted out is in no file", async () => {
  const file = join(index.folder, "backup");
  await backup(db, file);
  await round(db, "n13.example", live([tool("later")]));
  await exportTo(site);
  await emptyTables(db);
  await restore(db, await verifyBackup(file), [], { logSettings: { publicUrl: null, logKey: null } });
  expect(await differences()).toEqual([]);
  expect(existsSync(join(site, "a2a", "a.fleet.example"))).toBe(true);
  await db.write((tx) => excludeHost(tx, "a.fleet.example"));
  await exportTo(site);
  expect([...contentsOf(site)].filter((pair) => pair.join().includes("a.fleet.example"))).toEqual([]);
});
