import { SECOND } from "@mcp-trust/core";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import { claim, emptyTables, listHosts, writesOf } from "../../store/test/rig.ts";
import { indexLedger } from "../src/ledger/index-ledger.ts";
import { AT_ONCE, Limited, Limits } from "../src/ledger/limits.ts";

const { db, close } = await emptyIndex();
afterAll(close);
beforeEach(() => emptyTables(db));
afterEach(() => vi.restoreAllMocks());

/** Each has its own `Limits`, as in a process of its own. */
const limits = (quotas) =>
  new Limits(indexLedger(db, null), { perCaller: 99, perHost: 99, overall: 99, ...quotas });
const turnAt = (host, patienceMs = 0) => limits().takeTurn("someone", host, 0, Date.now() + patienceMs);
const hostsLike = (count, nameOf) => Array.from({ length: count }, (_, n) => nameOf(n));

const LIMITS = [
  ["one host", 1, () => "a.test"],
  ["one operator", 2, (n) => `h${n}.farm.test`],
  ["the whole service", AT_ONCE, (n) => `h${n}.test`],
];

test.each(LIMITS)(
  "a caller who waits for %s takes the write lock only for its turn",
  async (_, most, nameOf) => {
    const [first] = await Promise.all(hostsLike(most, nameOf).map((host) => turnAt(host)));
    const [looks, writes] = [vi.spyOn(db, "snapshot"), vi.spyOn(db, "write")];
    const waiting = turnAt(nameOf(most), 10 * SECOND);
    await vi.waitUntil(() => looks.mock.calls.length >= 3, 10 * SECOND);
    expect(writes).not.toHaveBeenCalled();
    await first.end(0);
    await waiting;
    expect(writes).toHaveBeenCalledTimes(2);
  },
);

test.each(LIMITS)("callers who all see an opening at %s get %i turns", async (_, most, nameOf) => {
  const tried = await Promise.allSettled(hostsLike(6, nameOf).map((host) => turnAt(host)));
  const refusals = tried.filter(({ reason }) => reason instanceof Limited);
  expect(refusals).toHaveLength(6 - most);
});

test("a refusal takes no write lock, for the crawler's visit or for a spent quota", async () => {
  await listHosts(db, ["a.test"]);
  await claim(db, "a.test");
  await limits().countLookUp("someone");
  const refuse = async () => {
    await expect(turnAt("a.test")).rejects.toMatchObject({ scope: "host" });
    await expect(limits({ perCaller: 1 }).countLookUp("someone")).rejects.toMatchObject({ scope: "caller" });
  };
  expect(await writesOf(db, refuse)).toBe(0);
});
