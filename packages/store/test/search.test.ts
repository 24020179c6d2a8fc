import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { tool } from "@mcp-trust/testkit/mcp";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { live } from "../../judge/test/rounds.ts";
import { migrate } from "../src/db/migrate.ts";
import { closestMatches, titledRows } from "../src/site/index.ts";
import { queryTerms } from "../src/site/search-terms.ts";
import { emptyTables, list, listing, round, rows } from "./rig.ts";

let index = null;
beforeAll(async () => {
  index = await emptyIndex();
});
afterAll(() => index.close());

async function search(q, { sort = "relevance", limit = 1000, ...filters } = {}) {
  const ids = await closestMatches(index.db, { terms: queryTerms(q), ...filters }, sort, new Date(), limit);
  return { hosts: (await titledRows(index.db, ids.slice(0, 2))).map(({ host }) => host), total: ids.length };
}

function described(name, host, description) {
  const plain = listing(name, [`https://${host}/mcp`]);
  return { ...plain, entry: { ...plain.entry, server: { ...plain.entry.server, description } } };
}

describe("in the database", () => {
  beforeEach(() => emptyTables(index.db));

  test("sorting and counting cover every match", async () => {
    const urls = Array.from({ length: 600 }, (_, n) => `https://h${n}.test/mcp`);
    await list(index.db, listing("x/tides", urls));
    await rows(index.db, "update endpoints set tool_count = substring(host from '\\d+')::int");
    expect(await search("tides", { sort: "tools" })).toEqual({
      hosts: ["h599.test", "h598.test"],
      total: 600,
    });
  });

  test("a description with both words comes before a name with one, however often it is repeated", async () => {
    await list(
      index.db,
      described("x/forecast", "sales.test", "Forecast forecast forecasts"),
      described("x/sky", "sky.test", "Weather forecasts"),
      described("x/weather", "now.test", ""),
    );
    expect(await search("weather forecast")).toEqual({ hosts: ["sky.test", "sales.test"], total: 3 });
  });

  // A word that most entries have is looked for in the rows, and any other in the indexes.
  test.each([
    { word: "most", others: 0 },
    { word: "few", others: 100 },
  ])(
    "a search that stops early keeps the best matches of a word that $word entries have",
    async ({ others }) => {
      const urls = (count, stem) => Array.from({ length: count }, (_, n) => `https://${stem}-${n}.test/mcp`);
      await list(
        index.db,
        listing("x/address", urls(20, "tides")),
        listing("x/other", urls(others, "other")),
      );
      const hostsWithin = async (limit, filters) => (await search("tides", { limit, ...filters })).hosts;
      await list(index.db, described("x/sea", "described.test", "Tides"));
      expect(await hostsWithin(1)).toEqual(["described.test"]);
      await list(index.db, described("x/tides-today", "named.test", ""));
      expect(await hostsWithin(2)).toEqual(["named.test", "described.test"]);
      await list(index.db, described("x/tides", "exact.test", ""));
      expect(await hostsWithin(2)).toEqual(["exact.test", "named.test"]);
      expect((await search("tides")).total).toBe(23);
      await rows(index.db, "update endpoints set state = 'live' where host = 'tides-19.test'");
      expect(await hostsWithin(1, { state: ["live"] })).toEqual(["tides-19.test"]);
      expect(await hostsWithin(1, { host: "tides-7.test" })).toEqual(["tides-7.test"]);
    },
  );

  test("a migration makes an earlier version's entries again", async () => {
    await list(index.db, described("x/sky", "sky.test", "Météo"));
    await round(index.db, "sky.test", live([tool("get_forecasts")]));
    await rows(
      index.db,
      "update search_entries set listing_words = 'sky', tool_words = 'get', is_stale = true",
    );
    expect((await search("meteo")).total).toBe(0);
    await migrate(index.db);
    expect([(await search("meteo")).total, (await search("forecast")).total]).toEqual([1, 1]);
  });
});

test.each([
  { q: "How do I post to SLACK!", is: { post: ["post"], "SLACK!": ["slack"] } },
  { q: "io.github.ann/tides tide", is: { "io.github.ann/tides": ["ann", "tide"] } },
  { q: "天气预报", is: { 天气预报: ["天气", "气预", "预报"] } },
  { q: "mcp", is: { mcp: ["mcp"] } },
  { q: "'!:* | \\", is: {} },
])("the terms of $q", ({ q, is }) => {
  expect(Object.fromEntries(queryTerms(q).map(({ text, words }) => [text, words]))).toEqual(is);
});
