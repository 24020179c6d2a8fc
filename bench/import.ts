// What an hourly import with one changed listing costs, at ENDPOINTS (100,000) and at a tenth of that.

import type { JsonObject } from "@mcp-trust/core";
import { type Database, openDatabase } from "@mcp-trust/store";
import { osvWith } from "@mcp-trust/testkit/osv";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { serve } from "@mcp-trust/testkit/server";
import { hasPostgres, startPostgres } from "@mcp-trust/testkit/services";
import { sql } from "drizzle-orm";
import { readSettings } from "../apps/cli/src/command-line/settings.ts";
import { crawlerFor } from "../apps/cli/src/wiring/crawler.ts";
import { createLog } from "../apps/cli/src/wiring/log.ts";
import { importOnce } from "../apps/crawler/src/import/registry.ts";
import { atMost, median, scratchFolder } from "./lib/measure.ts";

const LARGE = Number(process.env.ENDPOINTS ?? 100_000);
const RUNS = 41;

let changes: JsonObject[] = [];
const osv = osvWith({ flawed: ["GHSA-1"] });
const server = await serve((call) =>
  (call.url.pathname.startsWith("/v0.1") ? registryOf(changes) : osv)(call),
);
const base = server.url("", "127.0.0.1");
const settings = readSettings(new Map(), {
  MCP_TRUST_REGISTRY: base,
  MCP_TRUST_OSV: base,
  MCP_TRUST_CONTACT: "bench@example.test",
});

/** Each listing has one endpoint on a host of its own. Half the hosts share an operator, and a fifth declare a package. */
async function seed({ orm }: Database, size: number): Promise<void> {
  await orm.execute(
    sql.raw(`
    create temporary table seed as select n, md5(n::text) as id, 'io.example/' || n as name,
      'h' || n || case when n % 2 = 0 then '.farm.test' else '.test' end as host
      from generate_series(1, ${size}) n;
    insert into hosts (name, operator, size, new_since)
      select host, case when n % 2 = 0 then 'farm.test' else host end, 1, now() from seed;
    insert into operators (name, new_since) select distinct operator, now() from hosts;
    insert into endpoints (id, url, host, names, probeable) select id, 'https://' || host || '/', host, array[name], true from seed;
    insert into listings (name, status, is_bare_url, digest, entry) select name, 'active', false, id, json_build_object(
      'server', json_build_object('name', name, 'remotes', json_build_array(json_build_object('url', 'https://' || host || '/'))),
      'official', json_build_object(), 'endpointIds', array[id]) from seed;
    insert into listed_urls select name, id, 'streamable_http' from seed;
    insert into search_entries (endpoint_id, listing_words, is_stale) select id, ('h' || n)::tsvector, false from seed;
    insert into listing_findings select id, '[]', true from seed;
    insert into listed_packages select name, id from seed where n % 5 = 0;
    insert into package_advisories (key, answer) select key, '[]' from listed_packages;
    drop table seed`),
  );
  await orm.execute(sql`vacuum analyze`);
}

/** A listing on the large operator gets a new version of its package, which OSV has an advisory against. */
function publish(run: number): void {
  const version = `1.0.${run}`;
  const packages = [{ registryType: "npm", identifier: "flawed", version }];
  changes = [entry("io.example/changing", ["https://changing.farm.test/"], { version, packages })];
}

async function indexOf(size: number, databaseUrl: string | null) {
  const db = await openDatabase({ databaseUrl, dataDir: scratchFolder() });
  const crawler = crawlerFor(db, settings, createLog("warn"), new AbortController().signal);
  const runImport = (): Promise<void> => importOnce(crawler, { onBatch() {} });
  // After this whole walk, imports read only what changed.
  changes = [];
  await runImport();
  await seed(db, size);
  return { db, runImport, times: [] as number[] };
}

async function measure(backend: string, newUrl: () => Promise<string | null>): Promise<void> {
  const indexes = [await indexOf(LARGE / 10, await newUrl()), await indexOf(LARGE, await newUrl())];
  for (let run = 0; run < RUNS; run++) {
    publish(run);
    for (const { runImport, times } of indexes) {
      const startedAt = performance.now();
      await runImport();
      times.push(performance.now() - startedAt);
    }
  }
  for (const { db } of indexes) {
    const latest = `flawed@1.0.${RUNS - 1}%GHSA-1`;
    const found = await db.prepared("select from listing_findings where findings like $1", [`%${latest}%`]);
    if (found.length !== 1) throw new Error("the changed listing should have been audited");
    await db.close();
  }
  const [small = 0, large = 0] = indexes.map(({ times }) => median(times));
  atMost(
    `${backend}, ${small.toFixed(1)} ms at ${LARGE / 10} and ${large.toFixed(1)} ms at ${LARGE}`,
    large / small,
    1.5,
  );
}

await measure("PGlite", async () => null);
if (hasPostgres) {
  const postgres = await startPostgres();
  await measure("Postgres", postgres.newDatabase);
  await postgres.close();
} else console.log("Postgres is not installed: skipped");
server.close();
