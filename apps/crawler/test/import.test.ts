import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOUR, pause } from "@mcp-trust/core";
import { listingsOf, tally } from "@mcp-trust/store";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { send, serve } from "@mcp-trust/testkit/server";
import { hasPostgres, startPostgres } from "@mcp-trust/testkit/services";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { rows as query, tableNames } from "../../../packages/store/test/rig.ts";
import { underImportLease } from "../src/import/lease.ts";
import { planImport } from "../src/import/plan.ts";
import { importOnce, keepImporting } from "../src/import/registry.ts";
import { applyScope, scopeChange } from "../src/import/scope.ts";
import { metricsOf, statusOf } from "../src/index.ts";
import { crawlerOn } from "./rig.ts";

const LONG_AGO = { updatedAt: "2020-01-01T00:00:00Z" };
const row = (n, server = {}, official = LONG_AGO) =>
  entry(`a/${n}`, [`https://h${n}.test/`], server, official);
const many = (count) => Array.from({ length: count }, (_, n) => row(n));
const cursorOf = ({ url }) => url.searchParams.get("cursor");
const isForChanges = ({ url }) => url.searchParams.has("updated_since");
/** Ends a walk at once, where a 503 would be tried a few times. */
const comeBackLater = (call) => send(call, 503, "", { "retry-after": "3600" });

describe.for(["PGlite", "Postgres"])("%s", (backend) => {
  describe.skipIf(backend === "Postgres" && !hasPostgres)("an import", () => {
    let [db, index, postgres, server, rows, trouble] = [];
    const crawler = (settings, signal) =>
      crawlerOn(db, { registry: server.url("", "127.0.0.1"), intervalMs: 0, ...settings }, signal);
    /** Each is a new process, which knows only what the database holds. */
    const run = (settings, options) => importOnce(crawler(settings), { onBatch() {}, ...options });
    const listed = async () => (await tally(db)).endpoints;
    const events = async () =>
      (await query(db, "select severity, sentence from events order by id")).map(
        ({ severity, sentence }) => `${severity}: ${JSON.parse(sentence)}`,
      );
    const metrics = async () => metricsOf(await statusOf(db, crawler().settings, null));
    const asked = () => server.log.splice(0).map((call) => (isForChanges(call) ? "changes" : cursorOf(call)));

    beforeAll(async () => {
      postgres = backend === "Postgres" ? await startPostgres() : null;
      index = await emptyIndex(await postgres?.newDatabase());
      db = index.db;
      server = await serve((call) => (trouble(call) ?? registryOf(rows))(call));
    });
    beforeEach(async () => {
      const tables = (await tableNames(db)).filter((name) => name !== "schema_version");
      await query(db, `truncate ${tables.join()}`);
      [rows, trouble, server.log.length] = [many(40), () => null, 0];
    });
    afterAll(async () => {
      server.close();
      await index.close();
      await postgres?.close();
    });

    test.each([4, 0])(
      "that finds %i of 40 names removes none, alerts, and ends when they return",
      async (left) => {
        await run();
        rows = many(left);
        await expect(run()).rejects.toThrow(`left out ${40 - left} names`);
        expect(await metrics()).toContain(`mcp_trust_held_removals ${40 - left}\n`);
        const polite = { intervalMs: 6 * HOUR };
        expect(await planImport(crawler(polite))).toMatchObject({ isWhole: true, isDue: false });
        rows = many(40);
        await run(polite);
        expect([await listed(), await events()]).toEqual([40, []]);
        expect(await metrics()).toContain("mcp_trust_held_removals 0\n");
      },
    );

    test.each([
      ["after 3 days", "update listings set absent_since = absent_since - interval '3 days'", {}],
      ["when they are accepted", "select", { acceptsRemovals: true }],
    ])("applies held removals %s, and tells of a name that returns", async (_, statement, options) => {
      await run();
      rows = many(10);
      await expect(run()).rejects.toThrow("held");
      await query(db, statement);
      await run({}, options);
      expect([await listed(), (await events()).length]).toEqual([10, 30]);
      rows = many(11);
      await run();
      await run();
      expect((await events()).slice(30)).toEqual([
        expect.stringMatching(/^additive: .*a\/10.* active again/),
      ]);
    });

    test("treats a name that returns with another URL as moved", async () => {
      await run();
      rows = many(39);
      await run();
      rows.push(entry("a/39", ["https://other.test/"]));
      await run();
      expect(await query(db, "select name from moves")).toEqual([{ name: "a/39" }]);
    });

    test("applies a stated deletion while other removals are held", async () => {
      await run();
      rows = [row(0, {}, { status: "deleted" })];
      await expect(run()).rejects.toThrow("39 names");
      expect([await listed(), await events()]).toEqual([39, [expect.stringMatching(/a\/0.* was deleted/)]]);
    });

    test("of a file removes at once", async () => {
      const registry = join(index.folder, "registry.json");
      for (const count of [40, 4]) {
        writeFileSync(registry, JSON.stringify(many(count)));
        await run({ registry });
      }
      expect([await listed(), (await events()).length]).toEqual([4, 36]);
    });

    test("from another registry holds removals too, and blames no publisher for them", async () => {
      await run();
      rows = [];
      const other = { registry: server.url("", "other.localhost") };
      await expect(run(other)).rejects.toThrow("40 names");
      await run(other, { acceptsRemovals: true });
      expect([await listed(), await events()]).toEqual([0, []]);
    });

    test("goes on from its saved cursor, reads changes meanwhile, and misses only what is gone", async () => {
      rows = many(210);
      await run();
      rows = [
        ...many(209).with(5, row(5, {}, { ...LONG_AGO, status: "deleted" })),
        row(6, {}, { isLatest: false }),
      ];
      trouble = (call) => (cursorOf(call) === "200" ? comeBackLater : null);
      await expect(run()).rejects.toThrow("wait 1h");
      asked();
      rows.push(row("new", {}, {}));
      await expect(run()).rejects.toThrow("wait 1h");
      expect([asked().filter(Boolean), await listed()]).toEqual([["changes", "200"], 211]);
      expect(await metrics()).toContain("mcp_trust_import_failing 1");
      trouble = () => null;
      await run();
      expect(await events()).toEqual([5, 209].map((n) => expect.stringMatching(`a/${n}\\b.* was deleted`)));
      expect(await query(db, "select from walked_pages")).toEqual([]);
    });

    test.each([
      ["is refused", (call) => send(call, 400), "select"],
      ["is a day old", comeBackLater, "update walked_pages set at = at - interval '25h'"],
    ])("starts over when its cursor %s", async (_, answer, statement) => {
      rows = many(101);
      trouble = (call) => (cursorOf(call) ? answer : null);
      await expect(run()).rejects.toThrow("cannot be read");
      await query(db, statement);
      trouble = () => null;
      await run();
      expect(asked()).toEqual([null, "100", null, "100"]);
    });

    test("that lasts hours reads the changes in between", async () => {
      await run();
      asked();
      rows = many(101);
      vi.useFakeTimers({ toFake: ["Date"] });
      onTestFinished(() => vi.useRealTimers());
      trouble = () => void vi.setSystemTime(Date.now() + 2 * HOUR);
      await run();
      expect([asked(), await listed()]).toEqual([[null, "changes", "100"], 101]);
    });

    test("skips a listing over the limit, and keeps what it knew under that name", async () => {
      rows = many(2);
      await run();
      const big = { version: "2.0.0", notes: "x".repeat(150_000) };
      rows = [row(0, big), row(1), row(2, big), row(3, { notes: "x".repeat(120_000) })];
      const importer = crawler();
      await importOnce(importer, { onBatch() {} });
      expect(importer.logged).toContain("skipped an entry: a/2: it is over 128 KiB");
      expect([await listed(), await events()]).toEqual([3, []]);
    });

    test("holds one copy of a listing in memory, however many remotes it has", async () => {
      rows = [entry("a/x", ["https://a.test/1", "https://a.test/2"])];
      await run();
      const ids = (await query(db, "select id from endpoints")).map(({ id }) => id);
      const copies = [...(await listingsOf(db, ids)).values()].flat();
      expect([copies.length, new Set(copies).size]).toEqual([2, 1]);
    });

    test("says how many endpoints a new match takes out", async () => {
      rows = [...many(5), entry("b/0", ["https://h0.test/", "https://b.test/"])];
      await run();
      const narrowed = crawler({ match: ["a/0", "b.test"] });
      expect(await scopeChange(narrowed)).toMatchObject({ listed: 6, leaving: 4 });
      await applyScope(narrowed);
      await importOnce(narrowed, { onBatch() {} });
      expect([narrowed.logged[0], await listed()]).toEqual([
        "--match takes 4 endpoints of 6 out of the index",
        2,
      ]);
    });

    test("leaves metrics for every alert, with work ready unless its hosts are paused", async () => {
      await run();
      const rules = readFileSync(new URL("../../../infra/alerts.yml", import.meta.url), "utf8");
      // These two need Redis and a finished probe.
      const served = `${await metrics()} mcp_trust_queue_up mcp_trust_round_projected_seconds `;
      expect(rules.match(/mcp_trust_\w+/g).filter((name) => !served.includes(`${name} `))).toEqual([]);
      expect(served).toContain("mcp_trust_work_ready 1\n");
      await query(db, "update hosts set paused_until = now() + interval '1h'");
      expect(await metrics()).toContain("mcp_trust_work_ready 0\n");
    });

    // One process alone imports into an embedded database.
    if (backend === "PGlite") return;
    describe("beside another process", () => {
      test("keeps the lease for as long as its work takes", async () => {
        const steps = [];
        const work = (name, ms) => async () => {
          steps.push(`${name} starts`);
          await pause(ms);
          steps.push(`${name} ends`);
        };
        const first = underImportLease(crawler(), work("first", 2000), 900);
        await expect.poll(() => steps).toHaveLength(1);
        await Promise.all([first, underImportLease(crawler(), work("second", 0))]);
        expect(steps).toEqual(["first starts", "first ends", "second starts", "second ends"]);
      });

      test("stops when it has lost the lease, and leaves that to its new holder", async () => {
        const theirs = '"2999-01-01T00:00:00.000Z"';
        const work = async ({ signal }) => {
          await db.write((tx) => query(tx, `update index_state set value = '${theirs}'`));
          await pause(30_000, signal);
          signal.throwIfAborted();
        };
        await expect(underImportLease(crawler(), work, 300)).rejects.toThrow("taken the import over");
        expect(await query(db, "select value from index_state")).toEqual([{ value: theirs }]);
      });

      test("is done once by two schedulers that both found it due", async () => {
        const stop = new AbortController();
        const both = [0, 1].map(() => crawler({ intervalMs: 6 * HOUR }, stop.signal));
        const running = both.map((one) => keepImporting(one, () => {}));
        await expect.poll(listed).toBe(40);
        await pause(1500);
        stop.abort();
        await Promise.all(running);
        expect(asked()).toEqual([null]);
      });
    });
  });
});
