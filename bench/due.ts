// What it costs to choose and claim the next due hosts, at 10,000 and 100,000 endpoints.
import { HOUR } from "@mcp-trust/core";
import {
  claimHost,
  type Database,
  endClaim,
  groupHosts,
  openDatabase,
  outlook,
  WorkChooser,
} from "@mcp-trust/store";
import { hasPostgres, startPostgres } from "@mcp-trust/testkit/services";
import { sql } from "drizzle-orm";
import { atMost, median, scratchFolder } from "./lib/measure.ts";

const pace = { intervalMs: 6 * HOUR, hostSpacingMs: 5000, concurrency: 10, sampleOnly: false, asOf: null };
const AT_ITS_LIMIT = ["a.farm.test", "b.farm.test", "c.farm.test"];

/**
 * The hard case. The oldest three fifths of the endpoints are on a paused host, on the hosts of a paused
 * operator, and on those of an operator with three probes running. A tenth is newly listed.
 * Of each part, the later half has changed lately.
 */
async function seed(db: Database, size: number): Promise<void> {
  await db.orm.execute(
    sql.raw(`
    insert into endpoints (id, url, host, probeable, drifted_at, attempted_at)
    select n, 'https://example.test/' || n, case 5 * n / ${size} when 0 then 'gateway.test' when 1 then 'h' || n || '.paused.test'
        when 2 then 'h' || n || '.farm.test' else 'h' || n || '.test' end, true,
      case when 10 * n / ${size} % 2 = 1 and n <= 0.9 * ${size} then now() end,
      case when n > 0.9 * ${size} then 'epoch' else now() - interval '15h' + n * interval '12h' / ${size} end
    from generate_series(1, ${size}) n;
    insert into hosts (name) select host from endpoints union select unnest('{${AT_ITS_LIMIT}}'::text[]);
    analyze`),
  );
  await groupHosts(db, []);
  await db.orm.execute(
    sql.raw(`
    update hosts set paused_until = now() + interval '1h' where name = 'gateway.test';
    update operators set paused_until = now() + interval '1h' where name = 'paused.test'`),
  );
  await db.orm.execute(sql`vacuum analyze`);
}

async function whileMuchIsDue(db: Database): Promise<void> {
  const hosts = await new WorkChooser(db, pace).next(10, AT_ITS_LIMIT);
  if (hosts.length !== 10) throw new Error("ten hosts should be due");
}

/** With this interval all known endpoints are late, and most operators are in the backlog. */
async function whileFarBehind(db: Database): Promise<void> {
  const hosts = await new WorkChooser(db, { ...pace, intervalMs: HOUR }).next(10, AT_ITS_LIMIT);
  if (hosts.length !== 10) throw new Error("ten hosts should be late");
}

/** With this interval only the three large operators have work, and none of it may start. */
async function whileAllWait(db: Database): Promise<void> {
  const slow = { ...pace, intervalMs: 8 * HOUR };
  const hosts = await new WorkChooser(db, slow).next(10, AT_ITS_LIMIT);
  const { hasWork } = await outlook(db, slow, AT_ITS_LIMIT, 0);
  if (hosts.length > 0 || !hasWork) throw new Error("all the work should be waiting");
}

/** Each claim sums up its operator's hosts again. */
async function claimOnFarm(db: Database): Promise<void> {
  const [next] = await db.prepared<{ name: string }>(
    "select name from hosts where operator = 'farm.test' order by oldest_attempt limit 1",
    [],
  );
  const claim = await claimHost(db, next?.name ?? "", pace, HOUR);
  if (!claim) throw new Error("the farm should have a host that is due");
  await db.write((tx) => endClaim(tx, claim));
}

/** Each claim sums up its host's endpoints again, those that changed lately too. */
async function claimOnGateway(db: Database): Promise<void> {
  const claim = await claimHost(db, "gateway.test", { ...pace, hostSpacingMs: 0 }, HOUR);
  if (!claim) throw new Error("the gateway should have an endpoint that is due");
  await db.write((tx) => endClaim(tx, claim));
}

async function compare(
  label: string,
  indexes: Database[],
  choose: (db: Database) => Promise<void>,
): Promise<void> {
  const times: number[][] = indexes.map(() => []);
  for (let run = 0; run < 300; run++) {
    for (const [at, db] of indexes.entries()) {
      const startedAt = performance.now();
      await choose(db);
      times[at]?.push(performance.now() - startedAt);
    }
  }
  const [small = 0, large = 0] = times.map(median);
  atMost(`${label}, ${small.toFixed(2)} ms then ${large.toFixed(2)} ms`, large / small, 1.5);
}

async function measure(backend: string, newUrl: () => Promise<string | null>): Promise<void> {
  const indexes: Database[] = [];
  for (const size of [10_000, 100_000]) {
    const db = await openDatabase({ databaseUrl: await newUrl(), dataDir: scratchFolder() });
    await seed(db, size);
    indexes.push(db);
  }
  await compare(`${backend}, much is due`, indexes, whileMuchIsDue);
  for (const { orm } of indexes) {
    await orm.execute(sql`update operators set new_since = null where new_since is not null`);
    await orm.execute(sql`vacuum analyze operators`);
  }
  await compare(`${backend}, all wait`, indexes, whileAllWait);
  await compare(`${backend}, a claim on the largest operator`, indexes, claimOnFarm);
  for (const { orm } of indexes) {
    await orm.execute(sql`update operators set queued_at = now() where hashtext(name) % 4 <> 0`);
    await orm.execute(sql`vacuum analyze operators`);
  }
  await compare(`${backend}, far behind`, indexes, whileFarBehind);
  for (const { orm } of indexes)
    await orm.execute(sql`update hosts set paused_until = 'epoch' where name = 'gateway.test'`);
  await compare(`${backend}, a claim on the largest host`, indexes, claimOnGateway);
  for (const db of indexes) await db.close();
}

await measure("PGlite", async () => null);
if (hasPostgres) {
  const postgres = await startPostgres();
  await measure("Postgres", postgres.newDatabase);
  await postgres.close();
} else console.log("Postgres is not installed: skipped");
