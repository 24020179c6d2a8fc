import { join } from "node:path";
import { HOUR } from "@mcp-trust/core";
import { backup, excludeHost, footprintOf, restore, verifyBackup } from "@mcp-trust/store";
import { loadList, readmit, saveList } from "@mcp-trust/store/optout";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { tool } from "@mcp-trust/testkit/mcp";
import { hasPostgres, startPostgres } from "@mcp-trust/testkit/services";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { live } from "../../judge/test/rounds.ts";
import { claim, list, listing, record, round, rows, tableNames, tablesNaming } from "../../store/test/rig.ts";
import { emptyTables, listedUrls, newContext } from "./rig.ts";

const LISTINGS = [
  listing("x/both", ["http://a.test/1", "http://b.test/1", "http://c.test/1"]),
  listing("x/one", ["http://a.test/2"]),
  listing("y/tenant", ["http://c.test/2"]),
];

describe.for(["embedded", "Postgres"])("%s", (name) => {
  describe.skipIf(name === "Postgres" && !hasPostgres)("the archive", () => {
    let [postgres, index, db, rig] = [];
    beforeAll(async () => {
      postgres = name === "Postgres" ? await startPostgres() : null;
      index = await emptyIndex(await postgres?.newDatabase());
      db = index.db;
    });
    afterAll(async () => {
      await index.close();
      await postgres?.close();
    });
    beforeEach(async () => {
      await emptyTables(db);
      await list(db, ...LISTINGS);
      for (const version of ["1", "2", "3", "4"]) {
        for (const host of ["a.test", "b.test", "c.test"]) {
          const card = { outcome: "found", cardUrl: `http://${host}/card`, card: { name: host, version } };
          await round(db, host, live([tool("common"), tool(`v${version}\0`, `At ${host}`)]), { card });
        }
      }
      await rows(
        db,
        "update events set other_host = 'b.test' where id = (select min(id) from events where host = 'a.test')",
      );
      await rows(
        db,
        `insert into moves select 'x/both', a.id, b.id from endpoints a, endpoints b where a.url = 'http://a.test/1' and b.host = 'b.test'`,
      );
      rig = await newContext(db);
    });

    /** Every live row, but for a listing's digest and the order of its remotes: the next import sets those. */
    async function dump() {
      const names = (await tableNames(db)).filter((one) => !/^(opt_out_|index_state|slots)/.test(one));
      const tables = {};
      for (const one of names)
        tables[one] = await rows(db, `select to_jsonb(t) as row from ${one} t order by 1`);
      // An operator that comes back has lost its place in the queue.
      for (const { row } of tables.operators) row.queued_at = null;
      // An endpoint that comes back has its audit asked for anew.
      tables.audits_due = tables.audits_due.map(({ row }) => row.endpoint_id).sort();
      tables.listings = tables.listings.map(({ row }) => {
        const { server, endpointIds } = JSON.parse(row.entry);
        const remotes = Object.fromEntries(endpointIds.map((id, at) => [id, server.remotes[at]]));
        return { ...row, digest: null, entry: { ...server, remotes } };
      });
      return tables;
    }
    async function suspend(text) {
      await rig.take(text);
      expect(await rig.after(47 * HOUR)).toEqual([]);
    }
    const letIn = (host) => db.write((tx) => readmit(tx, host, []));
    const liveTablesNaming = async (text) =>
      (await tablesNaming(db, text)).filter((one) => !one.startsWith("opt_out"));

    test.each([["a.test b.test c.test"], ["c.test b.test a.test"]])(
      "gives back every row of hosts that share events and a listing, in the order %s",
      async (order) => {
        const [before, held] = [await dump(), await footprintOf(db, "a.test")];
        await suspend("a.test b.test http://c.test/2");
        for (const text of ["a.test", "b.test", "c.test/2"]) expect(await liveTablesNaming(text)).toEqual([]);
        expect(await footprintOf(db, "a.test")).toEqual(held);
        const waiting = order.split(" ");
        while (waiting.length > 0) {
          await letIn(waiting.shift());
          for (const host of waiting.filter((one) => one !== "c.test"))
            expect(await liveTablesNaming(host)).toEqual([]);
        }
        expect(await dump()).toEqual(before);
        expect(await rows(db, "select from opt_out_archive")).toEqual([]);
      },
    );

    test("forgets a host that opts out while a row that names it is archived", async () => {
      await suspend("a.test");
      await db.write((tx) => excludeHost(tx, "b.test"));
      expect(await tablesNaming(db, "b.test")).toEqual(["opt_outs"]);
      await letIn("a.test");
      expect(await listedUrls(db)).toEqual([
        "http://a.test/1",
        "http://a.test/2",
        "http://c.test/1",
        "http://c.test/2",
      ]);
    });

    test("takes tables that it has never heard of, and loads rows into a table that has changed", async () => {
      await rows(
        db,
        `create table later (id text references endpoints on delete cascade, old text, name text references listings on delete cascade)`,
      );
      await rows(db, "insert into later select endpoint_id, 'x', name from listed_urls");
      await suspend("a.test");
      await rows(
        db,
        "alter table later drop old, add added int not null default 7, add twice int generated always as (added * 2) stored",
      );
      await letIn("a.test");
      const found = await rows(db, "select twice from later");
      await rows(db, "drop table later");
      expect(found).toEqual(Array(5).fill({ twice: 14 }));
    });

    test.each([
      ["a.test", "a.test"],
      ["c.test", "http://c.test/1"],
    ])("drops the result of a probe in flight on %s", async (host, named) => {
      const inFlight = await claim(db, host);
      await suspend(host === named ? host : inFlight.url);
      expect([await record(db, inFlight), await claim(db, host)]).toEqual([false, null]);
    });

    describe("in a backup", () => {
      async function restored(kept) {
        await emptyTables(db);
        await restore(db, await verifyBackup(join(index.folder, "backup.gz")), kept);
      }

      test("can still be undone, and a newer list empties it", async () => {
        const before = await dump();
        await suspend("a.test");
        await backup(db, join(index.folder, "backup.gz"));
        await restored([]);
        await letIn("a.test");
        expect(await dump()).toEqual(before);
        await restored([{ host: "a.test", url: null, isSuspended: false }]);
        expect((await tablesNaming(db, "a.test/")).filter((one) => one !== "opt_out_outbox")).toEqual([]);
        expect([await rows(db, "select from opt_out_archive"), await rig.open()]).toEqual([[], []]);
      });

      test("a newer list suspends what was suspended since, and loading it twice changes nothing", async () => {
        const before = await dump();
        await backup(db, join(index.folder, "backup.gz"));
        await suspend("a.test http://c.test/2");
        const saved = await saveList(db);
        await restored(saved);
        await db.write((tx) => loadList(tx, saved, new Date()));
        expect([await listedUrls(db), (await rig.open()).length]).toEqual([
          ["http://b.test/1", "http://c.test/1"],
          2,
        ]);
        for (const host of ["a.test", "c.test"]) await letIn(host);
        expect(await dump()).toEqual(before);
      });
    });
  });
});
