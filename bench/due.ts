// What it costs to choose the next due hosts, at 10,000 and 100,000 endpoints.
import { HOUR } from "@mcp-trust/core";
import { type Database, openDatabase, readyHosts } from "@mcp-trust/store";
import { hasPostgres, startPostgres } from "@mcp-trust/testkit/services";
import { sql } from "drizzle-orm";
import { atMost, median, scratchFolder } from "./lib/measure.ts";

const pace = { intervalMs: 6 * HOUR, hostSpacingMs: 5000, concurrency: 10, sampleOnly: false, asOf: null };

/** The hard case: the oldest quarter of the endpoints is on one host, which is paused. */
async function seed({ orm }: Database, size: number): Promise<void> {
  await orm.execute(
    sql.raw(`
    insert into endpoints (id, url, host, probeable, attempted_at)
    select n, n, case when n <= ${size / 4} then 'gateway' else n::text end, true,
      now() - interval '9h' + n * interval '6h' / ${size} from generate_series(1, ${size}) n;
    insert into hosts (name, oldest_attempt, size) select host, min(attempted_at), count(*) from endpoints group by 1;
    update hosts set paused_until = now() + interval '1h' where name = 'gateway';
    analyze`),
  );
}

async function chooseMs(db: Database): Promise<number> {
  const startedAt = performance.now();
  if ((await readyHosts(db, pace, 10, [])).length !== 10) throw new Error("ten hosts should be due");
  return performance.now() - startedAt;
}

async function compare(backend: string, newUrl: () => Promise<string | null>): Promise<void> {
  const indexes: { db: Database; times: number[] }[] = [];
  for (const size of [10_000, 100_000]) {
    const db = await openDatabase({ databaseUrl: await newUrl(), dataDir: scratchFolder() });
    await seed(db, size);
    indexes.push({ db, times: [] });
  }
  for (let run = 0; run < 1000; run++) for (const { db, times } of indexes) times.push(await chooseMs(db));
  const [small = 0, large = 0] = indexes.map(({ times }) => median(times));
  atMost(`${backend}, ${small.toFixed(2)} ms then ${large.toFixed(2)} ms`, large / small, 1.5);
  for (const { db } of indexes) await db.close();
}

await compare("PGlite", async () => null);
if (hasPostgres) {
  const postgres = await startPostgres();
  await compare("Postgres", postgres.newDatabase);
  await postgres.close();
} else console.log("Postgres is not installed: skipped");
