import { MINUTE, pause, SECOND } from "@mcp-trust/core";
import { noteErasure } from "@mcp-trust/store";
import { SORTS } from "@mcp-trust/store/search-terms";
import { pageOf, readOrdering, selectEndpoints } from "@mcp-trust/store/site";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import fc from "fast-check";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { POLITE, rows } from "../../../packages/store/test/rig.ts";
import { remembering } from "../src/http/kept-reads.ts";
import { takingTurns } from "../src/http/turns.ts";
import { createApp, rememberingOf } from "../src/index.ts";
import { listedWhen } from "../src/search/selecting.ts";

describe("an index of 2,100 endpoints", () => {
  let [index, app] = [null, null];
  const tally = async (query) => {
    const page = await (await app.request(`http://index.test/trust/?${query}`)).text();
    return /id="tally"[^>]*>([^<]*)/.exec(page)?.[1];
  };

  beforeAll(async () => {
    index = await emptyIndex();
    const operation = async () => ({ ...POLITE, publicUrl: null, contact: null });
    app = createApp({ db: index.db, operation, log: pino({ level: "silent" }), preflightService: {} });
    await rows(
      index.db,
      `insert into hosts (name) values ('a.test'), ('x.a.test'), ('xa.test'), ('x-a.test'), ('a.test.b');
       insert into endpoints (id, url, host, state, score, grade, graded_at, checked_at, tool_count, flags,
           capabilities, transport, protocol_version, left_at)
         select left(md5(n::text), 20), 'https://h/' || n, (array(select name from hosts))[1 + n % 5],
           (array['live', 'unreachable'])[1 + n % 2], n % 101, (array['A', 'B', 'F'])[n % 4],
           now() - n % 11 * interval '1 day', now() - nullif(n % 13, 0) * interval '1 hour', nullif(n % 17, 0),
           (array['{}', '{concealment}'])[1 + n % 7 / 6]::text[], (array['{}', '{pays}', '{pays,deletes}'])[n % 19 % 4]::text[],
           (array['sse'])[n % 3], (array['2025-06-18', 'none'])[n % 23 % 3], case when n > 2100 then now() end
         from generate_series(1, 2110) n;
       insert into search_entries (endpoint_id, listing_words)
         select id, (case when substring(url from '\\d+')::int <= 1000 then 'tide:1A sea:1A' else 'sea:1A' end)::tsvector
         from endpoints`,
    );
  });
  afterAll(() => index.close());

  test.each(SORTS)("a page of the ordering by %s is what the database would select", async (sort) => {
    const now = new Date();
    const ordering = await readOrdering(index.db, sort, now);
    const filters = fc.record(
      {
        grade: fc.subarray(["A", "B", "F", "none"], { minLength: 1 }),
        state: fc.subarray(["live", "unreachable"], { minLength: 1 }),
        flag: fc.constantFrom("any", "none", "concealment"),
        capability: fc.constantFrom("any", "none", "deletes"),
        transport: fc.constantFrom("sse", "streamable_http"),
        protocol: fc.constantFrom("2025-06-18", "none"),
      },
      { requiredKeys: [] },
    );
    const agree = fc.asyncProperty(filters, fc.constantFrom(0, 3, 20, 500), async (given, offset) => {
      const range = { offset, limit: 50 };
      expect(pageOf(ordering, given, range)).toEqual(
        await selectEndpoints(index.db, given, sort, now, range),
      );
    });
    await fc.assert(agree, { seed: SORTS.indexOf(sort), numRuns: 15, examples: [[{}, 2090]] });
  });

  test.each([
    ["q=tides", "1,000 endpoints"],
    ["q=sea", "More than 1,000 endpoints match. Only the closest are listed: add a word or a filter."],
    ["q=sea&page=21", "This page is past the last one."],
    ["q=sea&flag=any", "300 endpoints"],
    ["q=sea&host=xa.test", "420 endpoints on xa.test"],
    ["q=a.test", "840 endpoints"],
  ])("%s is counted as: %s", async (query, is) => expect(await tally(query)).toBe(is));

  test("the feed gives every match", async () => {
    let count = 0;
    for (let path = "index.json?q=sea"; path; ) {
      const { endpoints, next } = await (await app.request(`http://index.test/trust/api/${path}`)).json();
      [count, path] = [count + endpoints.length, next];
    }
    expect(count).toBe(2100);
  });

  test("totals are kept until an erasure", async () => {
    const remember = rememberingOf(index.db);
    const totals = async (fresh) => [await tally(""), await remember("metrics", async () => fresh)];
    expect(await totals(1)).toEqual(["2,100 endpoints", 1]);
    await rows(index.db, "delete from endpoints where url = 'https://h/1'");
    expect(await totals(2)).toEqual(["2,100 endpoints", 1]);
    await index.db.write(noteErasure);
    expect(await totals(3)).toEqual(["2,099 endpoints", 3]);
  });
});

test.each([
  { passing: 5000, among: 100_000, is: 1000 },
  { passing: 5001, among: 100_000, is: 200 },
  { passing: 30_000, among: 100_000, is: 600 },
  { passing: 90_000, among: 100_000, is: 1000 },
])("a search whose filters pass $passing of $among lists $is matches", ({ passing, among, is }) => {
  expect(listedWhen(passing, among)).toBe(is);
});

describe("a kept read", () => {
  /** Its value is how often it has been read. */
  function keptRead(takesMs) {
    let [now, reads] = [0, 0];
    const remember = remembering(() => now);
    const read = async () => {
      now += takesMs;
      return ++reads;
    };
    const at = async (time, how = read) => {
      now = time;
      const [value] = await Promise.all([remember("a", how), remember("a", how)]);
      await pause(0);
      return value;
    };
    return { at, remember };
  }

  test.each([
    { when: "quick, and under a minute old", takesMs: 1, age: 59 * SECOND, gives: [1, 1] },
    { when: "quick, and older", takesMs: 1, age: MINUTE, gives: [2, 2] },
    { when: "slow, and a minute old", takesMs: SECOND, age: MINUTE, gives: [1, 2] },
    { when: "very slow, and 4 minutes old", takesMs: 20 * SECOND, age: 4 * MINUTE, gives: [1, 1] },
    { when: "very slow, and 5 minutes old", takesMs: 20 * SECOND, age: 5 * MINUTE, gives: [1, 2] },
    { when: "slow, and 10 minutes old", takesMs: SECOND, age: 10 * MINUTE, gives: [2, 2] },
  ])("that is $when gives $gives", async ({ takesMs, age, gives }) => {
    const { at } = keptRead(takesMs);
    await at(0);
    expect([await at(age), await at(age + takesMs)]).toEqual(gives);
  });

  test("outlasts a failed renewal, but not its own age", async () => {
    const { at } = keptRead(SECOND);
    const failing = () => Promise.reject(new Error("down"));
    expect([await at(0), await at(2 * MINUTE, failing)]).toEqual([1, 1]);
    await expect(at(10 * MINUTE, failing)).rejects.toThrow("down");
  });

  test("is not pushed out by visitors' queries", async () => {
    const { at, remember } = keptRead(1);
    await at(0);
    for (let n = 0; n < 500; n++) await remember(`search?${n}`, async () => n);
    expect(await at(1)).toBe(1);
  });
});

test("answers are built two at a time, and neither a failed nor an endless one keeps its turn", async () => {
  const [inTurn, begun] = [takingTurns(2), []];
  await expect(inTurn(() => Promise.reject(new Error("down")))).rejects.toThrow("down");
  for (const name of ["a", "b"]) void inTurn(() => new Promise(() => begun.push(name)));
  const third = inTurn(async () => begun.push("c"));
  await pause(0);
  expect(begun).toEqual(["a", "b"]);
  expect(await third).toBe(3);
});
