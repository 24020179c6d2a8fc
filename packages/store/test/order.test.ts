import { DAY, HOUR } from "@mcp-trust/core";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { tool } from "@mcp-trust/testkit/mcp";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { answering, live, whole } from "../../judge/test/rounds.ts";
import { applyMigrations, migrate } from "../src/db/migrate.ts";
import { migrations } from "../src/db/migration-files.ts";
import * as store from "../src/index.ts";
import { age, claim, emptyTables, listHosts, POLITE, round, rows, tableNames } from "./rig.ts";

const numbered = (count, name) => Array.from({ length: count }, (_, n) => name(n));
const farm = (count, domain = "farm.test") => numbered(count, (n) => `h${n}.${domain}`);
const singles = (count) => numbered(count, (n) => `single${n}.test`);

let [db, index] = [null, null];
beforeAll(async () => {
  index = await emptyIndex();
  db = index.db;
});
beforeEach(() => emptyTables(db));
afterAll(() => index.close());

/** Lists hosts that were last probed so many hours ago. The URLs that match `changed` changed then. */
async function listProbed(hoursByHost, changed = "^$") {
  await listHosts(
    db,
    hoursByHost.map(([host]) => host),
  );
  const hours = `('{${hoursByHost.map(([, ago]) => ago)}}'::float8[])[substring(url from '\\d+$')::int + 1]`;
  await rows(
    db,
    `update endpoints set attempted_at = now() - ${hours} * interval '1h',
       drifted_at = case when url ~ '${changed}' then now() end`,
  );
  await age(db, 0);
}

const earlier = (table, columns, hours) =>
  `update ${table} set ${columns.map((column) => `${column} = ${column} - interval '${hours}h'`)}`;
const SUMMARY = ["oldest_attempt", "oldest_changed"];

/** The URLs that a scheduler claims, until `turns` or the work run out. `hoursEach` pass with each. */
async function schedule(turns, { hoursEach = 0, ...more } = {}) {
  const pace = { ...POLITE, concurrency: 1, ...more };
  const chooser = new store.WorkChooser(db, pace);
  const [made, running] = [[], []];
  while (made.length < turns) {
    const [host] = await chooser.next(
      1,
      running.map((held) => held.host),
    );
    if (!host && running.length === 0) break;
    if (host) running.push(await claim(db, host, pace));
    if (host) made.push(running.at(-1).url);
    if (!host || running.length === pace.concurrency)
      await db.write((tx) => store.endClaim(tx, running.shift()));
    if (host && hoursEach > 0)
      await rows(
        db,
        `${earlier("endpoints", ["attempted_at"], hoursEach)}; ${earlier("hosts", SUMMARY, hoursEach)};
         ${earlier("operators", [...SUMMARY, "queued_at"], hoursEach)}`,
      );
  }
  return made;
}

test("far behind, what keeps changing is probed more often, and nothing waits four times the mean", async () => {
  const pairs = numbered(6, (n) => farm(2, `pair${n}.test`)).flat();
  const hosts = [...farm(16), ...pairs, ...singles(12)];
  const changing = /h[01]\.farm|h0\.pair0|single[01]\./;
  await listProbed(
    hosts.map((host, n) => [host, (n * 7) % hosts.length]),
    changing.source,
  );
  const made = await schedule(5 * hosts.length, { concurrency: 5, hoursEach: 1 });

  const turnsOf = (host) => made.flatMap((url, turn) => (url.includes(`/${host}/`) ? turn : []));
  const waits = hosts.flatMap((host) =>
    [...turnsOf(host), made.length].map((turn, at, all) => turn - (all[at - 1] ?? 0)),
  );
  const meanTurns = (some) => some.flatMap(turnsOf).length / some.length;
  const [changed, others] = [true, false].map((is) => hosts.filter((host) => changing.test(host) === is));
  expect(Math.max(...waits)).toBeLessThan(4 * hosts.length);
  expect(meanTurns(changed)).toBeGreaterThan(2 * meanTurns(others));
  const [{ shortest }] = await rows(db, "select min(waited_ms) as shortest from endpoints");
  expect(shortest).toBeGreaterThanOrEqual(POLITE.intervalMs);

  await store.measureWaits(db, POLITE);
  const { changedMs, unchangedMs, longestMs } = await store.readState(db, "waits");
  expect(2 * changedMs).toBeLessThan(unchangedMs);
  expect(unchangedMs).toBeLessThan(longestMs);
});

const PLACES = {
  "one host": ["one.test", "one.test"],
  "one operator": farm(2),
  "two operators": singles(2),
};

test.each(
  Object.keys(PLACES).flatMap((place) => [
    { place, when: "the index keeps up", hours: [7.5, 7], order: [0, 1] },
    { place, when: "the index is behind", hours: [30, 20], order: [1, 0] },
    { place, when: "its interval has not passed", hours: [30, 5.9], order: [0] },
  ]),
)(
  "an unchanged and a changed endpoint of $place go in the order $order when $when",
  async ({ place, hours, order }) => {
    await listProbed(
      PLACES[place].map((host, n) => [host, hours[n]]),
      "/1$",
    );
    expect((await schedule(3)).map((url) => Number(url.at(-1)))).toEqual(order);
  },
);

test.each(["one host", "one operator"])(
  "a change passes nothing of %s that has waited three rounds",
  async (place) => {
    await listProbed(
      PLACES[place].map((host, n) => [host, [31, 20][n]]),
      "/1$",
    );
    await db.write((tx) => store.writeState(tx, "waits", { roundMs: 10 * HOUR }));
    expect((await schedule(2)).map((url) => url.at(-1))).toEqual(["0", "1"]);
  },
);

test("a new endpoint of an operator at the back of the backlog goes before those that never change", async () => {
  const hosts = numbered(10, (n) => farm(3, `farm${n}.test`)).flat();
  await listProbed(hosts.map((host) => [host, 30]));
  const [last] = (await schedule(11)).slice(-1);
  await store.endAllClaims(db);
  const added = new URL(last).host.replace(/^h\d/, "new");
  await listHosts(db, [added]);
  expect((await schedule(2)).join()).toContain(added);
});

test("farms that change in every round leave the other operators their turns", async () => {
  const farms = numbered(10, (n) => farm(6, `farm${n}.test`)).flat();
  await listProbed([...farms.map((host) => [host, 100]), ...singles(10).map((host) => [host, 7])], "farm");
  await rows(db, "update operators set queued_at = now() where name like 'farm%'");
  const made = await schedule(30, { concurrency: 10 });
  expect(made.filter((url) => url.includes("single")).length).toBeGreaterThanOrEqual(6);
});

test("a crawl that is behind takes each due endpoint once, a changed one early", async () => {
  await listProbed(
    [...farm(4), ...singles(6)].map((host, n) => [host, 40 - n]),
    "single5",
  );
  const made = await schedule(30, { asOf: await store.databaseNow(db) });
  expect([made.length, new Set(made).size]).toEqual([10, 10]);
  expect(made.slice(0, 2).join()).toContain("single5");
});

const changedHosts = async () =>
  (await rows(db, "select name from operators where oldest_changed is not null order by 1")).map(
    ({ name }) => name,
  );

test("only a real change counts, for a week, and an upgrade finds the same in the events", async () => {
  const saying = (text, more) => live([tool("find", text)], more);
  const seconds = {
    "edited.test": saying("Finds a recipe by its ingredients."),
    "same.test": saying("Finds a page."),
    "cosmetic.test": saying("Finds  a page. "),
    "unstable.test": saying("Finds a book.", { confirmingList: whole([tool("find", "Finds a film.")]) }),
    "failing.test": answering(500),
  };
  await listHosts(db, Object.keys(seconds));
  for (const [host, second] of Object.entries(seconds)) {
    await round(db, host, saying("Finds a page."));
    await round(db, host, second);
  }
  expect(await changedHosts()).toEqual(["edited.test"]);
  expect(await rows(db, "select from events where kind = 'tools'")).toHaveLength(3);

  const tables = ["operators", "hosts", "endpoints", "events"];
  const [saved] = await rows(
    db,
    `select ${tables.map((name) => `(select json_agg(t)::text from ${name} t) as ${name}`)}`,
  );
  const before = migrations().findIndex((migration) => JSON.stringify(migration).includes("drifted_at"));
  await db.write(async (tx) => {
    await rows(tx, `drop table ${(await tableNames(tx)).join()}`);
    await applyMigrations(tx, 0, before);
    for (const name of tables)
      await tx.prepared(`insert into ${name} select * from json_populate_recordset(null::${name}, $1)`, [
        saved[name],
      ]);
  });
  await migrate(db);
  expect(await changedHosts()).toEqual(["edited.test"]);

  await rows(db, "update endpoints set drifted_at = drifted_at - interval '7 days'");
  await claim(db, "edited.test");
  expect(await changedHosts()).toEqual([]);
});

test.each([
  { when: "a round fits into the interval", probeHours: 1, waitedDays: 30, lastsDays: 7 },
  { when: "the first round takes 4 days", probeHours: 96, waitedDays: null, lastsDays: 12 },
  { when: "unchanged endpoints wait 6 days", probeHours: 96, waitedDays: 6, lastsDays: 16 },
  { when: "they waited for a stopped index", probeHours: 24, waitedDays: 30, lastsDays: 12 },
])("a grade lasts $lastsDays days when $when", async ({ probeHours, waitedDays, lastsDays }) => {
  await listHosts(db, ["a.test"]);
  await rows(
    db,
    `update endpoints set probe_ms = ${probeHours * HOUR}, waited_ms = ${waitedDays}::real * ${DAY}`,
  );
  await store.measureWaits(db, { ...POLITE, concurrency: 1 });
  await round(db, "a.test");
  // A later measurement, and a round that gives no grade, change nothing for this one.
  await store.measureWaits(db, POLITE);
  await round(db, "a.test", answering(429));
  const [row] = await rows(db, `select grace_days as "graceDays" from endpoints`);
  const after = (days) => new Date(Date.now() + days * DAY);
  const isCurrent = (days) => store.hasCurrentGrade({ ...row, gradedAt: new Date() }, after(days));
  expect([isCurrent(lastsDays - 0.1), isCurrent(lastsDays + 0.1)]).toEqual([true, false]);
});
