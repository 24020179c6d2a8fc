import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { DAY, pause } from "@mcp-trust/core";
import { endpointIdOf, sha256 } from "@mcp-trust/drift";
import { excludeHost, removeListings } from "@mcp-trust/store";
import { beginSnapshot, finishSnapshot, SnapshotGone, saveSnapshotFile } from "@mcp-trust/store/snapshot";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { tool } from "@mcp-trust/testkit/mcp";
import { send, serve } from "@mcp-trust/testkit/server";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { answering, live } from "../../../packages/judge/test/rounds.ts";
import { list, listing, POLITE, round, rows } from "../../../packages/store/test/rig.ts";
import { ExportFolder } from "../src/export/folder.ts";
import { eventRoutes } from "../src/feeds/event-feeds.ts";
import { createApp, exportSite, listen } from "../src/index.ts";
import { csvLine } from "../src/snapshot/csv.ts";
import { todaysSnapshot } from "../src/snapshot/daily.ts";

const SETTINGS = { ...POLITE, publicUrl: null, contact: null, dataLicence: "CC-BY-4.0" };
const HOSTS = ["steady.org", "grows.org", "locked.org", "leaves.org", "shy.org"];
const HOSTILE = 'Two\nlines, "quoted" \0\ud800';
const SIGN_IN = tool("sign_in", HOSTILE, {
  inputSchema: { type: "object", properties: { password: { type: "string" } } },
});

const run = promisify(execFile);
const urlOf = (host) => `https://${host}/mcp`;
const idOf = (host) => endpointIdOf(urlOf(host));
const reads = (host) => tool("get", `Reads ${host}.`);
const inDocs = (page, language) =>
  new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "s").exec(readFileSync(`docs/${page}.md`, "utf8"))[1];
const linesOf = (bytes) =>
  gunzipSync(bytes)
    .toString()
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

let [index, db, server, folder] = [];
const get = (path, init) => fetch(`${server.url}/trust/${path}`, init);
const json = async (path) => (await get(path)).json();
const download = async (name) => Buffer.from(await (await get(`data/${name}`)).arrayBuffer());
const hostsIn = async (query) =>
  (await json(`api/index.json?${query}`)).endpoints.map(({ host }) => host).sort();
const rowOf = async (host) => (await json(`api/index.json?host=${host}`)).endpoints[0];

beforeAll(async () => {
  index = await emptyIndex();
  db = index.db;
  folder = join(index.folder, "site");
  await list(db, ...HOSTS.map((host) => listing(`=cmd|${host}`, [urlOf(host)])));
  for (const host of HOSTS)
    await round(db, host, host === "locked.org" ? answering(401) : live([reads(host)]));
  await round(db, "grows.org", live([reads("grows.org"), SIGN_IN]));
  await round(db, "shy.org", live([reads("shy.org"), tool("put")]));
  server = await listen("127.0.0.1", 0, "");
  const operation = async () => SETTINGS;
  server.serve(createApp({ db, operation, log: pino({ level: "silent" }), preflightService: {} }));
});
afterAll(() => {
  server.close();
  return index.close();
});

test.each([
  ["=1+1", `"'=1+1"`],
  [" @SUM(A1)", `"' @SUM(A1)"`],
  ["-2", `"'-2"`],
  ["＝1", `"'＝1"`],
  ["a;+1", `"a;'+1"`],
  ['a;"=1', `"a;'""=1"`],
  ['\t=1\n"x",y', '"<U+0009>=1<U+000A>""x"",y"'],
  ["https://a.org/?b=-1", '"https://a.org/?b=-1"'],
  [["a", "b"], '"a b"'],
  [[], '""'],
  [null, ""],
  [0, "0"],
])("the CSV cell for %j is %s", (cell, text) => {
  expect(csvLine([cell])).toBe(`${text}\r\n`);
});

describe("the snapshot", () => {
  test("goes on being made after a caller was told to ask again", async () => {
    const site = { db, settings: SETTINGS, now: new Date(), remember: (_key, read) => read() };
    await expect(todaysSnapshot(site, 0)).rejects.toThrow("ask again");
    const finished = () => rows(db, "select from snapshots where manifest is not null");
    await expect.poll(finished, { timeout: 20_000 }).toHaveLength(1);
    await rows(db, "delete from snapshots");
  });

  test("is made once for all who ask, and its manifest gives each file's size, digest and rows", async () => {
    const [manifest, again] = await Promise.all([json("data/manifest.json"), json("data/manifest.json?x")]);
    expect(again).toEqual(manifest);
    expect(manifest.licence).toBe("CC-BY-4.0");
    expect(manifest.files.map(({ name, rows }) => [name, rows])).toEqual([
      ["endpoints.jsonl.gz", 5],
      ["tools.jsonl.gz", 6],
      ["events.jsonl.gz", 2],
      ["endpoints.csv", 5],
    ]);
    for (const { name, bytes, sha256: digest } of manifest.files) {
      const file = await download(name);
      expect([file.length, sha256(file)]).toEqual([bytes, digest]);
      expect((await get(`data/${name}`, { headers: { "if-none-match": `"${digest}"` } })).status).toBe(304);
    }
    expect((await get("data/other.csv")).status).toBe(404);
  });

  test("has the rows of index.json, in JSON Lines and in CSV", async () => {
    const { endpoints } = await json("api/index.json");
    expect(linesOf(await download("endpoints.jsonl.gz"))).toEqual(endpoints);
    const csv = (await download("endpoints.csv")).toString();
    expect(csv.startsWith(csvLine(Object.keys(endpoints[0])))).toBe(true);
    expect(csv).toContain(`"shy.org","'=cmd|shy.org","live",`);
  });

  test("has each tool and event in text that any JSON reader takes, and each definition exactly", async () => {
    const signIn = linesOf(await download("tools.jsonl.gz")).find(({ name }) => name === "sign_in");
    expect(signIn).toMatchObject({
      endpointId: idOf("grows.org"),
      description: HOSTILE.toWellFormed(),
      capabilities: ["takes_credentials"],
      hash: sha256(signIn.definition).slice(0, 16),
    });
    expect(JSON.parse(signIn.definition)).toEqual(SIGN_IN);
    const [event] = linesOf(await download("events.jsonl.gz"));
    expect(event).toMatchObject({
      url: urlOf("grows.org"),
      added: ["sign_in"],
      newHash: signIn.toolsHash,
      changes: [{ tool: "sign_in", type: "tool_added", capabilities: ["takes_credentials"] }],
    });
  });

  test("is the same in an export, which does not write it again for a change elsewhere", async () => {
    await exportSite(db, SETTINGS, folder);
    const manifest = () => readFileSync(join(folder, "data/manifest.json"), "utf8");
    const first = manifest();
    expect(JSON.parse(first).files).toEqual((await json("data/manifest.json")).files);
    for (const { name, sha256: digest } of JSON.parse(first).files)
      expect(sha256(readFileSync(join(folder, "data", name)))).toBe(digest);
    await exportSite(db, { ...SETTINGS, contact: "stop@index.test" }, folder);
    expect(manifest()).toBe(first);
  });

  const hasDuckDb = process.env.DUCKDB !== undefined;
  test.skipIf(!hasDuckDb)("answers the query in docs/data.md (needs DUCKDB)", async () => {
    const args = ["-json", "-c", inDocs("data", "sql")];
    const { stdout } = await run(process.env.DUCKDB, args, { cwd: join(folder, "data") });
    expect(JSON.parse(stdout)).toMatchObject([{ url: urlOf("grows.org"), tool: "sign_in" }]);
    const counts = ["endpoints.jsonl.gz", "tools.jsonl.gz", "events.jsonl.gz", "endpoints.csv"]
      .map((name) => `create or replace table whole as from '${name}'; select count(*) from whole`)
      .join(";");
    const all = await run(process.env.DUCKDB, ["-csv", "-noheader", "-c", counts], {
      cwd: join(folder, "data"),
    });
    expect(all.stdout).toBe("5\n6\n2\n5\n");
  });

  test("stays as it is for the day, and is then replaced", async () => {
    const { generatedAt, files } = await json("data/manifest.json");
    await round(db, "steady.org", live([reads("steady.org")]));
    expect(await json("data/manifest.json")).toMatchObject({ generatedAt, files });
    await rows(
      db,
      `update snapshots set manifest = replace(manifest, '${generatedAt}', '2026-01-01T00:00:00Z')`,
    );
    expect((await json("data/manifest.json")).files[0].sha256).not.toBe(files[0].sha256);
    expect(await rows(db, "select from snapshots")).toHaveLength(1);
  });

  test("goes with an opt-out, even while it is being written, and the next one does not name the host", async () => {
    const id = await beginSnapshot(db);
    await db.write((tx) => excludeHost(tx, "shy.org"));
    await expect(saveSnapshotFile(db, id, "endpoints.csv", [Buffer.from("shy.org")])).rejects.toThrow(
      SnapshotGone,
    );
    await expect(finishSnapshot(db, { id, manifest: "{}" })).rejects.toThrow(SnapshotGone);
    expect(await rows(db, "select from snapshot_chunks")).toEqual([]);
    await exportSite(db, SETTINGS, folder);
    for (const { name } of (await json("data/manifest.json")).files) {
      for (const bytes of [await download(name), readFileSync(join(folder, "data", name))]) {
        const text = (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
        expect([
          text.includes("grows.org"),
          text.includes("shy.org"),
          text.includes(idOf("shy.org")),
        ]).toEqual([true, false, false]);
      }
    }
  });
});

describe("changedAt", () => {
  async function moves(host, act) {
    const before = await rowOf(host);
    await pause(2);
    await act();
    const isLater = (await rowOf(host)).changedAt > before.changedAt;
    const since = new Date(Date.parse(before.changedAt) + 1).toISOString();
    expect((await hostsIn(`changed_since=${since}`)).includes(host)).toBe(isLater);
    return isLater;
  }
  const host = "steady.org";
  const again = () => round(db, host, live([reads(host)]));
  const relist = (name) => list(db, listing(name, [urlOf(host)]));

  test.each([
    ["a round that finds the same", false, again],
    ["an import that finds the same", false, () => relist(`=cmd|${host}`)],
    ["a new name", true, () => relist("x/second")],
    ["another tool list", true, () => round(db, host, live([tool("other")]))],
    ["another state", true, () => round(db, host, answering(429))],
    ["the same state again", false, () => round(db, host, answering(429))],
  ])("after %s it has moved: %s", async (_what, expected, act) => {
    expect(await moves(host, act)).toBe(expected);
  });

  test("moves when a grade is withdrawn for age, and when the same grade comes back", async () => {
    const back = (days) => `now() - interval '${days} days'`;
    await again();
    await rows(db, `update endpoints set changed_at = ${back(9)} where host = '${host}'`);
    const age = () => rows(db, `update endpoints set graded_at = ${back(8)} where host = '${host}'`);
    expect(await moves(host, age)).toBe(true);
    const { grade, changedAt, gradedAt } = await rowOf(host);
    expect([grade, Date.parse(changedAt) - Date.parse(gradedAt)]).toEqual([null, 7 * DAY]);
    expect(await moves(host, again)).toBe(true);
  });
});

describe("index.json", () => {
  test.each([
    ["state=auth_required", ["locked.org"]],
    ["state=auth_required&state=live&capability=takes_credentials", ["grows.org"]],
    ["q=sign in", ["grows.org"]],
    ["q=leaves.org", ["leaves.org"]],
    ["q=https://locked.org/mcp", ["locked.org"]],
    ["q=https://locked.org/mcp&state=live", []],
    ["q=https://elsewhere.org/mcp", []],
    ["flag=any", []],
    ["changed_since=9999-12-31", []],
    ["changed_since=0000-01-01&host=grows.org&grade=", ["grows.org"]],
  ])("?%s", async (query, hosts) => {
    expect(await hostsIn(query)).toEqual(hosts);
  });

  test.each([
    "index.json?grade=Z",
    "index.json?after=1",
    "index.json?changed_since=yesterday",
    "drift.json?since=2026-02-30",
    "drift.json?until=2026-03-01T10:00:00",
  ])("%s gets a 400 that names the parameter", async (path) => {
    const response = await get(`api/${path}`);
    expect([response.status, (await response.json()).error.split(" ")[0]]).toEqual([
      400,
      /\?(\w+)/.exec(path)[1],
    ]);
  });

  test("a mirror is told what left the registry, and only to reload after an opt-out", async () => {
    const { changedUntil, reloadCount } = await json("api/index.json");
    const changes = () => json(`api/index.json?changed_since=${changedUntil}`);
    await removeListings(db, ["=cmd|leaves.org"], "erased");
    expect(await changes()).toMatchObject({ left: [idOf("leaves.org")], reloadCount });
    expect((await changes()).endpoints.map(({ host }) => host)).toEqual(["steady.org"]);
    await db.write((tx) => excludeHost(tx, "leaves.org"));
    expect(await changes()).toMatchObject({ left: [], reloadCount: reloadCount + 1 });
  });

  test("a long answer to a query goes on in `next`", async () => {
    await rows(
      db,
      "insert into endpoints (id, url, host) select left(md5(n::text), 20), n, 'bulk.test' from generate_series(1, 1001) n",
    );
    const first = await json("api/index.json?host=bulk.test");
    const second = await json(`api/${first.next}`);
    await rows(db, "delete from endpoints where host = 'bulk.test'");
    expect([first.endpoints.length, second.endpoints.length, second.next]).toEqual([1000, 1, null]);
    expect(new Set([...first.endpoints, ...second.endpoints].map(({ id }) => id)).size).toBe(1001);
  });
});

/** Every hundredth is of severity `review`. They are an hour apart, from 1 March 2026. */
const addEvents = (from, to) =>
  rows(
    db,
    `insert into events (at, kind, severity, owner, host, url, names, group_key, sentence, facts, changes, is_abridged, diff_bytes)
     select '2026-03-01Z'::timestamptz + n * interval '1h', 'tools', case when n % 100 = 0 then 'review' else 'wording' end,
       repeat('0', 20), 'bulk.test', 'https://bulk.test/', '{}', n, to_json(n::text), '{}', '[]', false, 0
     from generate_series(${from}, ${to}) n`,
  );

describe("event feeds", () => {
  beforeAll(async () => {
    await rows(db, "delete from events");
    await addEvents(0, 1250);
  });

  test.each([
    ["since=2026-03-01T01:00:00Z&until=2026-03-01T03:00:00Z", 1, 2],
    ["since=2026-03-02&until=2026-03-02", 24, 47],
    ["until=2026-03-01T03:00:00+02:00", 0, 0],
    ["since=2026-04-22&until=9999-12-31", 1248, 1250],
  ])("?%s holds events %i to %i", async (query, first, last) => {
    const { events } = await json(`api/changes.json?${query}`);
    expect([events.at(-1).sentence, events[0].sentence]).toEqual([String(first), String(last)]);
    const atom = await (await get(`changes.atom?${query}`)).text();
    expect(atom.match(/<entry>/g)).toHaveLength(last - first + 1);
  });

  test("the consumer in docs/feeds.md prints each event once, from a server and from an export", async () => {
    const exported = join(index.folder, "feeds");
    async function exportFeeds() {
      const target = new ExportFolder(exported);
      const site = { db, settings: SETTINGS, now: new Date(), isExport: true };
      for (const route of eventRoutes.filter(({ pattern }) => pattern.source.includes("drift")))
        for await (const [path, { body }] of route.files(site, target)) await target.write(path, body);
    }
    const files = await serve((call) =>
      send(call, 200, readFileSync(join(exported, call.url.pathname), "utf8")),
    );
    const consumers = [`${server.url}/trust/`, files.url("/", "127.0.0.1")].map((INDEX) => ({
      cwd: mkdtempSync(join(index.folder, "consumer-")),
      env: { INDEX },
      timeout: 20_000,
    }));
    async function expectPrinted(numbers) {
      await exportFeeds();
      for (const options of consumers) {
        const { stdout } = await run(
          process.execPath,
          ["--input-type=module", "-e", inDocs("feeds", "js")],
          options,
        );
        expect(stdout).toBe(numbers.map((n) => `["https://bulk.test/","${n}"]\n`).join(""));
      }
    }
    const hundreds = (count) => Array.from({ length: count }, (_, n) => n * 100);
    await expectPrinted(hundreds(13));
    await expectPrinted([]);
    await addEvents(1251, 1300);
    await expectPrinted([1300]);
    await rows(db, `update index_state set value = '"restored"' where key = 'epoch'`);
    await expectPrinted(hundreds(14));
    files.close();
  });
});
