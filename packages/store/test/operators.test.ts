import { join } from "node:path";
import { HOUR } from "@mcp-trust/core";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { hasPostgres, startPostgres } from "@mcp-trust/testkit/services";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { answering } from "../../judge/test/rounds.ts";
import { writeBackup } from "../src/backup/backup-file.ts";
import { applyMigrations, migrate } from "../src/db/migrate.ts";
import * as store from "../src/index.ts";
import { readmit, suspendHost } from "../src/optout/index.ts";
import { operatorLoad, writeCounts } from "../src/preflight/index.ts";
import { age, claim, emptyTables, listHosts, POLITE, round, rows, tableNames, tablesNaming } from "./rig.ts";

const numbered = (count, name) => Array.from({ length: count }, (_, n) => name(n));
const farm = (count, domain = "farm.test") => numbered(count, (n) => `h${n}.${domain}`);
const singles = (count, word) => numbered(count, (n) => `${word}${n}.test`);

describe.for(["PGlite", "Postgres"])("%s", (backend) => {
  describe.skipIf(backend === "Postgres" && !hasPostgres)("operators", () => {
    let [db, index, postgres] = [null, null, null];
    const end = (held) => db.write((tx) => store.endClaim(tx, held));
    const ready = (pace = POLITE) => new store.WorkChooser(db, pace).next(10, []);
    const claimAll = async (hosts) =>
      (await Promise.all(hosts.map((host) => claim(db, host)))).filter(Boolean);
    const limit = (host) => round(db, host, answering(429), { pauseMs: HOUR });

    /** The first `turns` claims that a scheduler makes. Those for which `hangs` holds never end. */
    async function schedule(turns, { concurrency = 10, hangs = () => false } = {}) {
      const pace = { ...POLITE, concurrency };
      const chooser = new store.WorkChooser(db, pace);
      const [made, running] = [[], []];
      while (made.length < turns) {
        const held = running.map(({ host }) => host);
        const hosts = held.length < concurrency ? await chooser.next(concurrency - held.length, held) : [];
        for (const host of hosts) running.push(await claim(db, host, pace));
        made.push(...running.slice(held.length));
        if (hosts.length > 0) continue;
        const quick = running.findIndex(({ host }) => !hangs(host));
        if (quick < 0) break;
        await end(running.splice(quick, 1)[0]);
      }
      return made;
    }

    /** Hosts that were probed seven hours ago. */
    async function listDue(hosts) {
      await listHosts(db, hosts);
      await rows(db, "update endpoints set attempted_at = now()");
      await age(db, 7);
    }

    beforeAll(async () => {
      postgres = backend === "Postgres" ? await startPostgres() : null;
      index = await emptyIndex(await postgres?.newDatabase());
      db = index.db;
    });
    beforeEach(() => emptyTables(db));
    afterAll(async () => {
      await index.close();
      await postgres?.close();
    });

    test("one operator gets three claims at once, and the outlook waits for one to end", async () => {
      await listHosts(db, farm(8));
      const claims = await claimAll(farm(8));
      expect([claims.length, await ready()]).toEqual([3, []]);
      expect(await store.outlook(db, POLITE, [], 0)).toMatchObject({ hasWork: true, nextInMs: null });
      await end(claims[0]);
      expect(await ready()).toHaveLength(1);
    });

    test("the preflight's probes count among the three", async () => {
      await listHosts(db, farm(4));
      const { places } = await operatorLoad(db, "unlisted.farm.test");
      await writeCounts(db, new Map(places.map((key) => [key, { count: 1, leftMs: HOUR }])));
      expect(await claimAll(farm(4))).toHaveLength(1);
      expect(await operatorLoad(db, "other.farm.test")).toEqual({ places, crawlerProbes: 1, pauseMs: 0 });
    });

    test.each([1, 4])(
      "%i tarpit farms with the oldest work leave every other operator its turns",
      async (farms) => {
        await listDue(numbered(farms, (n) => farm(100, `farm${n}.test`)).flat());
        const honest = [...singles(12, "honest"), ...farm(6, "honest.test")];
        await listHosts(db, honest);
        const probed = (await schedule(100, { hangs: (host) => host.includes("farm") })).map(
          ({ host }) => host,
        );
        expect(probed.filter((host) => host.includes("honest")).sort()).toEqual(honest.sort());
      },
    );

    test.each([
      ["other operators", singles(12, "known"), singles(100, "new"), 10],
      ["other operators, one at a time", singles(12, "known"), singles(100, "new"), 1],
      ["the same operator", farm(12), numbered(100, (n) => `new${n}.farm.test`), 10],
      ["the same host", Array(12).fill("one.test"), Array(112).fill("one.test"), 10],
    ])(
      "new endpoints of %s share the turns with those that are due",
      async (_, known, added, concurrency) => {
        await listDue(known);
        const urls = (await rows(db, "select url from endpoints")).map(({ url }) => url);
        await listHosts(db, added);
        const made = (await schedule(20, { concurrency })).slice(0, 20);
        const ofKnown = made.filter(({ url }) => urls.includes(url)).length;
        expect(Math.abs(ofKnown - 10)).toBeLessThanOrEqual(2);
      },
    );

    test("a large host does not wait behind other operators' backlogs", async () => {
      await listHosts(db, [...singles(30, "two"), ...singles(30, "two"), ...Array(40).fill("big.test")]);
      const made = await schedule(30, { concurrency: 1 });
      expect(made.filter(({ host }) => host === "big.test").length).toBeGreaterThanOrEqual(10);
    });

    test.each([
      ["three hosts in a row", [0, 1, 2], true],
      ["two hosts, one of them twice", [0, 1, 0], false],
      ["three hosts with an answer between", [0, 1, "answer", 2], false],
    ])("whether 429s from %s pause the operator", async (_, steps, isPaused) => {
      await listHosts(db, [...farm(6), "other.test"]);
      for (const step of steps) {
        await rows(db, "update hosts set paused_until = 'epoch'");
        await (step === "answer" ? round(db, "h4.farm.test") : limit(`h${step}.farm.test`));
      }
      expect((await ready()).some((host) => host.endsWith("farm.test"))).toBe(!isPaused);
      expect((await operatorLoad(db, "unlisted.farm.test")).pauseMs > 0.9 * HOUR).toBe(isPaused);
      expect((await store.backlog(db, POLITE)).pausedOperators).toBe(Number(isPaused));
      expect((await claimAll(["h5.farm.test", "other.test"])).length).toBe(isPaused ? 1 : 2);
    });

    test("a crawl does not wait for a paused operator", async () => {
      await listHosts(db, farm(6));
      for (const host of farm(3)) await limit(host);
      expect((await store.outlook(db, POLITE, [], 30_000)).hasWork).toBe(false);
    });

    test("a change of shared-suffix regroups the hosts, those listed later too, and lifts no pause", async () => {
      await listHosts(db, farm(4));
      await store.groupHosts(db, ["farm.test"]);
      await listHosts(db, farm(6));
      expect((await ready()).sort()).toEqual(farm(6));
      await store.groupHosts(db, []);
      expect(await rows(db, "select name from operators")).toEqual([{ name: "farm.test" }]);
      for (const host of farm(3)) await limit(host);
      await store.groupHosts(db, ["farm.test"]);
      expect(await ready()).toEqual([]);
    });

    test("an operator's row never names a host that opted out, and one that returns is scheduled", async () => {
      await listHosts(db, [...farm(2), "alone.test"]);
      await limit("h0.farm.test");
      for (const host of ["h0.farm.test", "alone.test"]) {
        await db.write((tx) => suspendHost(tx, host));
        expect(await tablesNaming(db, host)).not.toContain("operators");
      }
      await db.write((tx) => readmit(tx, "alone.test", []));
      expect((await ready()).sort()).toEqual(["alone.test", "h1.farm.test"]);
    });

    test("a database of schema 3, and its backup, keep their pauses and are scheduled", async () => {
      const path = join(index.folder, "schema-3.gz");
      const [due, fresh] = [new Date(Date.now() - 7 * HOUR), new Date()];
      const attempts = { "due.test": due, "paused.test": due, "fresh.test": fresh, "new.test": new Date(0) };
      await db.write(async (tx) => {
        await rows(tx, `drop table ${(await tableNames(tx)).join()}`);
        await applyMigrations(tx, 0, 3);
        for (const [host, at] of Object.entries(attempts)) {
          await rows(
            tx,
            `insert into hosts (name, size, oldest_attempt) values ('${host}', 1, '${at.toISOString()}');
             insert into endpoints (id, url, host, probeable, attempted_at)
             values ('${host}', 'https://${host}/', '${host}', true, '${at.toISOString()}')`,
          );
        }
        await rows(tx, "update hosts set paused_until = now() + interval '1h' where name = 'paused.test'");
      });
      const dump = async function* () {
        for (const table of ["hosts", "endpoints"])
          yield await rows(db, `select '${table}' as table, row_to_json(t)::text as json from ${table} t`);
      };
      await writeBackup(path, { schemaVersion: 3, createdAt: fresh.toISOString(), lastEventId: 0 }, dump());

      const restore = async () => store.restore(db, await store.verifyBackup(path), []);
      for (const upgrade of [() => migrate(db), restore]) {
        await upgrade();
        await store.groupHosts(db, []);
        expect((await ready()).sort()).toEqual(["due.test", "new.test"]);
        await emptyTables(db);
      }
    });

    test("one operator cannot fill the sample, and has three of its probes at once", async () => {
      await listHosts(db, [...farm(250, "a.test"), "z.test"]);
      await store.topUpSample(db);
      expect(await rows(db, "select from endpoints where sampled and host = 'z.test'")).toHaveLength(1);
      const sampled = await rows(db, "select host from endpoints where sampled and host <> 'z.test' limit 3");
      await claimAll(sampled.map(({ host }) => host));
      expect(await ready({ ...POLITE, sampleOnly: true })).toEqual(["z.test"]);
    });
  });
});
