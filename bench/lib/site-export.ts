import { rmSync } from "node:fs";
import { join } from "node:path";
import { SECOND } from "@mcp-trust/core";
import { query } from "@mcp-trust/testkit/services";
import { atMost, COMMAND, scratchFolder, used } from "./measure.ts";

type Env = Record<string, string> & { DATABASE_URL: string };

/**
 * Writes what a probe writes, to every hundredth endpoint by id, which spreads them over all hosts and lists.
 * Of those, one in fifty has changed, as when 8% change in a day: it has another score and other tools, and an event.
 */
const PROBE_ONE_PERCENT = `
  create temporary table probed as
    select id, n % 5000 = 100 as has_changed
    from (select id, row_number() over (order by id) as n from endpoints) numbered where n % 100 = 0;
  update endpoints set attempted_at = now(), checked_at = now(), graded_at = now()
    where id in (select id from probed);
  update records set record = record where endpoint_id in (select id from probed);
  update daily_totals set successes = successes + 1 where endpoint_id in (select id from probed) and day = current_date;
  update endpoints set score = 50, grade = 'D', changed_at = now(), tools_hash = left(md5(id || now()), 16)
    where id in (select id from probed where has_changed);
  insert into events (at, kind, severity, owner, host, url, names, group_key, sentence, facts, changes,
      is_abridged, diff_bytes)
    select now(), 'tools', 'breaking', id, host, url, names, md5(host), '"It has other tools"', '{}', '[]', false, 0
    from endpoints where id in (select id from probed where has_changed);`;

/** What an export costs whatever the index holds: the lesser of two, of an empty index. */
export async function startUpMs(empty: Env): Promise<number> {
  const once = async (): Promise<number> => (await used([COMMAND, "export", scratchFolder()], empty)).wallMs;
  return Math.min(await once(), await once());
}

/** Gives the first export's CPU time. */
export async function exportTwice(what: string, env: Env, startUp: number): Promise<number> {
  const folder = join(scratchFolder(), "site");
  const first = await used([COMMAND, "export", folder], env);
  await query(env.DATABASE_URL, PROBE_ONE_PERCENT);
  const again = await used([COMMAND, "export", folder], env);
  rmSync(folder, { recursive: true });
  const [whole, part, fixed] = [first.wallMs, again.wallMs, startUp].map((ms) => (ms / SECOND).toFixed(1));
  console.log(
    `     export of ${what}: ${whole} s, then ${part} s with 1% probed, each with ${fixed} s of start-up`,
  );
  atMost(`export of ${what}, 1% probed over first`, (again.wallMs - startUp) / (first.wallMs - startUp), 0.1);
  atMost(`export of ${what}, peak MB`, Math.max(first.peakMb, again.peakMb), 400);
  return first.cpuMs;
}
