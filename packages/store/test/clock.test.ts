import { DAY, HOUR } from "@mcp-trust/core";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { tool } from "@mcp-trust/testkit/mcp";
import { afterAll, beforeEach, expect, test } from "vitest";
import { answering, live } from "../../judge/test/rounds.ts";
import { afterReading } from "../src/clock/believed-time.ts";
import * as store from "../src/index.ts";
import { loadList } from "../src/optout/saved-list.ts";
import { claim, EAGER, emptyTables, listHosts, POLITE, round, rows } from "./rig.ts";

const { db, close } = await emptyIndex();
afterAll(close);
beforeEach(() => emptyTables(db));

const inDays = (days) => new Date(Date.now() + days * DAY);
const check = () => store.checkClock(db, POLITE.intervalMs);
const ready = async () => (await new store.WorkChooser(db, POLITE).next(10, [])).sort();

/** Every column of the schema that holds a time, so that a table added later is tested too. */
const times = await rows(
  db,
  `select table_name as table, column_name as column from information_schema.columns
   where table_schema = 'public' and data_type in ('timestamp with time zone', 'date')`,
);

async function storeAsIfAhead(days) {
  for (const { table, column } of times)
    await rows(
      db,
      `update ${table} set ${column} = ${column} + interval '${days} days' where ${column} > 'epoch'`,
    );
}

test("after a crawl two years ahead, attempts are due, and pauses and deadlines keep their length", async () => {
  const farm = ["a.farm.test", "b.farm.test", "c.farm.test"];
  await listHosts(db, ["a.test", "paused.test", "claimed.test", "new.test", ...farm]);
  for (const name of ["a", "b"]) await round(db, "a.test", live([tool(name)]));
  for (const host of ["paused.test", ...farm]) await round(db, host, answering(429), { pauseMs: HOUR });
  await claim(db, "claimed.test");
  await store.reportOutage(db, "worker", "no route");
  await db.write((tx) => loadList(tx, [{ host: "out.test", url: null, isSuspended: true }], new Date()));
  await storeAsIfAhead(730);
  const ahead = inDays(730).toISOString();
  await store.writeState(db, "importLease", ahead);
  await store.writeState(db, "import", { startedAt: ahead, wholeStartedAt: ahead, finishedAt: ahead });
  expect(await store.backlog(db, POLITE)).toMatchObject({ due: 7, datedAhead: 6 });

  const { state, hasChanged } = await check();
  expect([hasChanged, state.setBack.madeDue, Math.round(state.setBack.byMs / DAY)]).toEqual([true, 6, 730]);
  expect(await ready()).toEqual(["a.test", "claimed.test", "new.test"]);
  const left = await rows(
    db,
    `select round(extract(epoch from at - now()) / 3600)::int as hours from (
       select paused_until from hosts where name = 'paused.test' union all
       select paused_until from operators where name = 'farm.test' union all
       select due_at from opt_out_requests) ends (at)`,
  );
  expect(left.map(({ hours }) => hours)).toEqual([1, 1, 720]);
  expect(await store.readState(db, "importLease")).toBeNull();
  expect((await store.readState(db, "import")).wholeStartedAt).toBeNull();
  expect(await rows(db, "select sum(successes)::int from daily_totals")).toEqual([{ sum: 2 }]);

  const stillAhead = [];
  for (const { table, column } of times) {
    if ((await rows(db, `select from ${table} where ${column} > now() + interval '31 days'`)).length > 0)
      stillAhead.push(`${table}.${column}`);
  }
  // A grade's date is also in its record, so `hasCurrentGrade` sees to it.
  // The other two are what the signed log holds.
  expect(stillAhead.sort()).toEqual(["endpoints.graded_at", "events.corrected_from", "first_sights.at"]);
  expect((await check()).hasChanged).toBe(false);
});

test("an attempt less than one interval ahead is not due", async () => {
  await listHosts(db, ["a.test"]);
  await round(db, "a.test");
  await storeAsIfAhead(0.2);
  expect([(await check()).hasChanged, await ready()]).toEqual([false, []]);
});

test("a crawl whose clock is set back under it probes nothing twice", async () => {
  await listHosts(db, ["a.test"]);
  await round(db, "a.test");
  expect(await claim(db, "a.test", { ...POLITE, asOf: inDays(730).toISOString() })).toBeNull();
});

test("a round two years after the others deletes no daily total", async () => {
  await listHosts(db, ["a.test"]);
  await rows(
    db,
    "insert into daily_totals select id, current_date - 730 - n, 1, 0, 0, 0, 1 from endpoints, generate_series(1, 90) n",
  );
  await round(db, "a.test");
  expect(await rows(db, "select from daily_totals")).toHaveLength(91);
});

test("a held removal does not run out in a jump", async () => {
  await listHosts(db, ["a.test"]);
  await store.holdRemovals(db, ["x/a.test-0"]);
  await storeAsIfAhead(-730);
  await store.writeState(db, "clock", {
    believedAt: inDays(-730).toISOString(),
    jumpedTo: null,
    setBack: null,
  });
  expect((await store.checkClock(db, EAGER.intervalMs)).hasChanged).toBe(true);
  const [{ heldMs }] = await store.absences(db, new Date(), () => true);
  expect(heldMs).toBeLessThan(HOUR);
});

test.each([
  ["a weekly crawl is believed", [7, 14], 14],
  ["a jump is not believed", [730, 730.5], 0],
  ["a jump that holds for a day is believed", [730, 731], 731],
  ["a clock that comes back is believed", [730, 1], 1],
  ["a monthly crawl is believed one run late", [30, 60, 90], 60],
])("%s", (_, readings, believed) => {
  const day = (n) => new Date(n * DAY).toISOString();
  const start = { believedAt: day(0), jumpedTo: null, setBack: null };
  expect(readings.map(day).reduce(afterReading, start).believedAt).toBe(day(believed));
});

test.each([
  [-6, true],
  [-8, false],
  [0.1, true],
  [730, false],
])("whether a grade dated %d days from now is current: %s", (days, isCurrent) => {
  expect(store.hasCurrentGrade({ gradedAt: inDays(days), graceDays: 0 }, new Date())).toBe(isCurrent);
});
