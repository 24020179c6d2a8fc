import { DAY } from "@mcp-trust/core";
import type { Queries } from "@mcp-trust/store";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { badge } from "../src/feeds/badge.ts";
import type { IndexRow } from "../src/feeds/shapes.ts";
import { serverCaches } from "../src/http/caches.ts";
import { KEY, keyOf, namesFor } from "../src/keys.ts";
import { trends } from "../src/report/trends.ts";

describe("a key", () => {
  test.each([
    ["com.example/tides", "com.example~tides"],
    ["io.github.Ann/my_tool", "io.github._ann~my__5ftool"],
    ["../..", "__2e.~.__2e"],
    ["nul.example", "__6eul.example"],
    ["index.html", "__69ndex.html"],
  ])("for %s is %s", (name, key) => expect(keyOf(name)).toBe(key));

  test("is one plain lower-case file name, which gives its name back", async () => {
    const unit = fc.constantFrom(..."aAzZ09_~./-\\ %é😀");
    await fc.assert(
      fc.asyncProperty(fc.string({ unit, minLength: 1, maxLength: 300, size: "medium" }), async (name) => {
        const db = { orm: { execute: async () => ({ rows: [{ name }, { name: `${name}a` }] }) } };
        expect(keyOf(name)).toMatch(new RegExp(`^${KEY.source}$`));
        expect(keyOf(name)).toBe(keyOf(name).toLowerCase());
        expect(await namesFor(db as unknown as Queries, "listings", keyOf(name))).toEqual([name]);
      }),
    );
  });
});

describe("a badge", () => {
  const now = new Date("2026-03-10T12:00:00Z");
  const graded = (grade: string, score: number, daysAgo: number, graceDays = 0): IndexRow =>
    ({
      state: "live",
      grade,
      score,
      graceDays,
      gradedAt: new Date(+now - daysAgo * DAY).toISOString(),
    }) as IndexRow;
  const unmeasured = { state: "pending", grade: null, score: null, checkedAt: null } as IndexRow;
  const [green, red, grey] = ["#17753f", "#b3261e", "#6b7075"];

  test.each([
    { when: "fresh", rows: [graded("A", 100, 3)], says: "A 100 · 2026-03-07", colour: green },
    { when: "over three days old", rows: [graded("A", 100, 3.01)], says: "A 100 · 2026-03-07", colour: grey },
    { when: "rounds take days", rows: [graded("A", 100, 7, 4)], says: "A 100 · 2026-03-03", colour: green },
    { when: "it outlasts those", rows: [graded("A", 100, 7.01, 4)], says: "A 100", colour: grey },
    { when: "unmeasured", rows: [unmeasured], says: "not measured", colour: grey },
    {
      when: "one of two fails",
      rows: [graded("A", 100, 0), graded("F", 20, 1)],
      says: "F 20 · 2026-03-09",
      colour: red,
    },
    {
      when: "one of two is unmeasured",
      rows: [unmeasured, graded("A", 100, 0)],
      says: "partly measured",
      colour: grey,
    },
    { when: "no longer listed", rows: [], says: "not listed", colour: grey },
  ])("says $says when $when", ({ rows, says, colour }) => {
    const { body } = badge(rows, now);
    expect(body).toContain(says);
    expect(body).toContain(`fill="${colour}"`);
  });
});

test("a day with no round is a grey gap in the charts, and counts for nothing", () => {
  const day = (date: string, failures: number) => ({
    day: date,
    successes: 3,
    failures,
    meanLatencyMs: 90,
    score: 95,
  });
  const history = [{ at: "2026-03-03T00:00:00Z", state: "live", latencyMs: 90, score: 95 }];
  const charts = String(
    trends({ report: { history, days: [day("2026-03-01", 0), day("2026-03-03", 2)] } } as never),
  );
  expect(charts).toContain("75% of 8 rounds");
  expect(charts).toMatch(/class="none"[^>]*><title>2026-03-02: 0 of 0/);
});

describe("the server's caches", () => {
  const answerOf = (length: number) => async () => ({ type: "", etag: "", bytes: Buffer.alloc(length) });
  const LARGE = 600_000;
  const NO_QUERY = new URLSearchParams();

  test("keep a read of a large index until an erasure, and never a failure", async () => {
    const since = serverCaches(async () => true);
    await expect(since(null).remember("a", () => Promise.reject(new Error("down")))).rejects.toThrow("down");
    expect(await since(null).remember("a", async () => 1)).toBe(1);
    expect(await since(null).remember("a", async () => 2)).toBe(1);
    expect(await since("1").remember("a", async () => 3)).toBe(3);
  });

  test("read a small index afresh, until it has grown", async () => {
    let isLarge = false;
    const { remember } = serverCaches(async () => isLarge)(null);
    expect([await remember("a", async () => 1), await remember("a", async () => 2)]).toEqual([1, 2]);
    isLarge = true;
    expect([await remember("a", async () => 3), await remember("a", async () => 4)]).toEqual([3, 3]);
  });

  test("answer every caller when more reads are under way than are kept", async () => {
    const { remember } = serverCaches(async () => true)(null);
    const numbers = Array.from({ length: 500 }, (_, n) => n);
    const slowly = (n: number) => () => new Promise((resolve) => setImmediate(resolve, n));
    expect(await Promise.all(numbers.map((n) => remember(`${n}`, slowly(n))))).toEqual(numbers);
  });

  test.each([
    { length: 0, isKept: false },
    { length: 1000, isKept: false },
    { length: LARGE, isKept: true },
    { length: 129 * 1024 * 1024, isKept: false },
  ])("share the build of $length bytes, and keep it: $isKept", async ({ length, isKept }) => {
    const { answer } = serverCaches(async () => false)(null);
    const [first, second] = await Promise.all([
      answer("a", NO_QUERY, answerOf(length)),
      answer("a", NO_QUERY, answerOf(1)),
    ]);
    const later = await answer("a", NO_QUERY, answerOf(1));
    expect([first?.bytes.length, second === first, later === first]).toEqual([length, true, isKept]);
  });

  test("do not keep an answer that was begun before an erasure", async () => {
    const since = serverCaches(async () => false);
    const begun = since(null).answer("a", NO_QUERY, answerOf(LARGE));
    const { answer } = since("1");
    await begun;
    expect(await answer("a", NO_QUERY, async () => null)).toBeNull();
  });
});
