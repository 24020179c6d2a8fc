// A host's row sums up its endpoints, and an operator's row its hosts, so that choosing work reads few rows.

import { operatorOf } from "@mcp-trust/core/operator";
import { gt, type SQL, sql } from "drizzle-orm";
import { inPages } from "../db/batches.ts";
import type { Database, Queries } from "../db/database.ts";
import { HAS_CHANGED_LATELY, hosts } from "../db/schema.ts";
import { readState, writeState } from "../db/state.ts";
import { NOW } from "./schedule.ts";

/** When this many of an operator's hosts in a row ask us to wait, all of it is paused. */
const HOSTS_BEFORE_PAUSE = 3;
const BATCH = 2000;

const OF_HOST = "from endpoints e where e.host = h.name and e.probeable";

export const HOST_SUMMARY = `
  new_since = (select ${NOW} ${OF_HOST} and not e.backed_off and e.attempted_at = 'epoch' limit 1),
  oldest_attempt = (select min(e.attempted_at) ${OF_HOST} and not e.backed_off and e.attempted_at > 'epoch'),
  oldest_backed_off = (select min(e.attempted_at) ${OF_HOST} and e.backed_off),
  oldest_changed = (select min(e.attempted_at) ${OF_HOST} and not e.backed_off and ${HAS_CHANGED_LATELY})`;

export const SUMMARY_COLUMNS = ["new_since", "oldest_attempt", "oldest_backed_off", "oldest_changed"];

/** What the row of the operator `o` is to hold, in those columns. */
export const OPERATOR_SUMMARY = `select ${SUMMARY_COLUMNS.map(
  (column) => `(select min(${column}) from hosts where operator = o.name) as ${column}`,
).join(", ")}`;

export async function sharedSuffixes(db: Queries): Promise<string[]> {
  return (await readState(db, "sharedSuffixes")) ?? [];
}

/** After hosts of these operators changed or were deleted. No row goes on naming a deleted host. */
export async function refreshOperators({ orm }: Queries, names: (string | null)[]): Promise<void> {
  const given = sql`${sql.param([...new Set(names)].filter((name) => name !== null))}::text[]`;
  await orm.execute(sql`insert into operators (name) select unnest(${given}) on conflict do nothing`);
  await orm.execute(sql`
    delete from operators o
    where name = any(${given}) and (select true from hosts where operator = o.name order by oldest_attempt limit 1) is null`);
  await orm.execute(sql`
    update operators o set (${sql.raw(SUMMARY_COLUMNS.join())}) = (${sql.raw(OPERATOR_SUMMARY)}),
      limiting_hosts = array(select name from hosts where name = any(o.limiting_hosts))
    where name = any(${given})`);
}

/** After endpoints of these hosts were added, removed, backed off or given another date. */
export async function refreshHosts(tx: Queries, names: string[]): Promise<void> {
  const suffixes = await sharedSuffixes(tx);
  const operators = names.map((name) => operatorOf(name, suffixes));
  // A host that moves to another operator takes along the pause of the one that it leaves.
  const { rows } = await tx.orm.execute<{ former: string | null }>(sql`
    update hosts h set ${sql.raw(HOST_SUMMARY)}, operator = given.operator,
      size = (select count(*) from (select ${sql.raw(OF_HOST)} limit 1000) some_of),
      paused_until = greatest(h.paused_until,
        (select paused_until from operators where name = h.operator and name <> given.operator))
    from unnest(${sql.param(names)}::text[], ${sql.param(operators)}::text[]) as given (name, operator)
    where h.name = given.name returning (select operator from hosts where name = given.name) as former`);
  await refreshOperators(tx, [...operators, ...rows.map(({ former }) => former)]);
}

/**
 * Puts each host under its operator. That changes with `suffixes` and with the public suffix list,
 * and a database from version 0.1.0 has none yet. Other processes take the suffixes from here.
 */
export async function groupHosts(db: Database, suffixes: string[]): Promise<void> {
  await db.write((tx) => writeState(tx, "sharedSuffixes", suffixes));
  const read = (after: string) =>
    db.orm
      .select({ name: hosts.name, operator: hosts.operator })
      .from(hosts)
      .where(gt(hosts.name, after))
      .orderBy(hosts.name)
      .limit(BATCH);
  let hasMovedAny = false;
  for await (const page of inPages(read, ({ name }) => name)) {
    const names = page
      .filter(({ name, operator }) => operator !== operatorOf(name, suffixes))
      .map(({ name }) => name);
    if (names.length === 0) continue;
    await db.write((tx) => refreshHosts(tx, names));
    hasMovedAny = true;
  }
  if (hasMovedAny) await db.orm.execute(sql`analyze hosts, operators`);
}

/** The statement that counts the hosts in a row that asked us to wait, and pauses their operator. */
export function noteRequestedPause(host: string, pauseMs: number | null): SQL {
  const isIts = sql`name = (select operator from hosts where name = ${host})`;
  if (pauseMs === null)
    return sql`update operators set limiting_hosts = '{}' where ${isIts} and limiting_hosts <> '{}'`;
  const inARow = sql`(${host}::text || array_remove(limiting_hosts, ${host}::text))[1:${HOSTS_BEFORE_PAUSE}::int]`;
  return sql`update operators set limiting_hosts = ${inARow},
    paused_until = greatest(paused_until, case when cardinality(${inARow}) = ${HOSTS_BEFORE_PAUSE}::int
      then ${sql.raw(NOW)} + ${pauseMs}::float8 * interval '1ms' end)
    where ${isIts}`;
}
