import { operatorOf, PROBES_PER_OPERATOR } from "@mcp-trust/core/operator";
import type { Queries } from "../db/database.ts";
import { sharedSuffixes } from "../schedule/operators.ts";
import { NOW } from "../schedule/schedule.ts";

/** A count that ends after a time. */
export interface Count {
  count: number;
  leftMs: number;
}

const LEFT_MS = `1000 * extract(epoch from ends_at - ${NOW})::float8 as "leftMs"`;
const IN_MS = (parameter: string): string => `${NOW} + ${parameter}::float8 * interval '1ms'`;

/** Adds one to a count, or begins it anew. It is one statement, so it needs no lock. */
export async function addOne(db: Queries, key: string, windowMs: number): Promise<Count> {
  const [row] = await db.prepared<Count>(
    `insert into preflight_counts as c values ($1, 1, ${IN_MS("$2")}) on conflict (key) do update set
       count = case when c.ends_at > ${NOW} then c.count + 1 else 1 end,
       ends_at = case when c.ends_at > ${NOW} then c.ends_at else excluded.ends_at end
     returning count, ${LEFT_MS}`,
    [key, windowMs],
  );
  return row ?? { count: 1, leftMs: windowMs };
}

/** Those that have not ended. */
export async function readCounts(db: Queries, keys: string[]): Promise<Map<string, Count>> {
  const rows = await db.prepared<Count & { key: string }>(
    `select key, count, ${LEFT_MS} from preflight_counts where key = any($1) and ends_at > ${NOW}`,
    [keys],
  );
  return new Map(rows.map((row) => [row.key, row]));
}

export async function writeCounts(tx: Queries, counts: Map<string, Count>): Promise<void> {
  const values = [...counts.values()];
  await tx.prepared(
    `insert into preflight_counts select key, count, ${IN_MS("ms")}
     from unnest($1::text[], $2::int[], $3::float8[]) as given (key, count, ms)
     on conflict (key) do update set count = excluded.count, ends_at = excluded.ends_at`,
    [[...counts.keys()], values.map(({ count }) => count), values.map(({ leftMs }) => leftMs)],
  );
}

export async function dropEndedCounts(tx: Queries): Promise<void> {
  await tx.prepared(`delete from preflight_counts where ends_at <= ${NOW}`, []);
}

/** SQL for the keys under which the preflight holds its places at an operator. One is left to the crawler. */
function placesAt(operator: string): string {
  const digest = `left(encode(sha256(convert_to(${operator}, 'UTF8')), 'hex'), 24)`;
  const keys = Array.from(
    { length: PROBES_PER_OPERATOR - 1 },
    (_, place) => `'operator:${place}:' || ${digest}`,
  );
  return `array[${keys.join(", ")}]`;
}

export function preflightProbesOf(operator: string): string {
  return `(select count(*) from preflight_counts where key = any(${placesAt(operator)}) and ends_at > ${NOW})`;
}

export function crawlerProbesOf(operator: string): string {
  return `(select count(*) from slots
    where expires_at > ${NOW} and (select operator from hosts where name = slots.host) = ${operator})`;
}

export interface OperatorLoad {
  /** The keys of the counts that each stand for one live probe of this operator. */
  places: string[];
  crawlerProbes: number;
  /** What is left of a pause that its hosts asked of the crawler. */
  pauseMs: number;
}

export async function operatorLoad(tx: Queries, host: string): Promise<OperatorLoad> {
  const [row] = await tx.prepared<OperatorLoad>(
    `select ${placesAt("$1")} as places, ${crawlerProbesOf("$1")}::int as "crawlerProbes", greatest(0,
       (select 1000 * extract(epoch from paused_until - ${NOW})::float8 from operators where name = $1)) as "pauseMs"`,
    [operatorOf(host, await sharedSuffixes(tx))],
  );
  if (!row) throw new Error("a select without a table returned no row");
  return row;
}

/** How long the crawler's own visits keep a host busy. Zero for a host that it does not know. */
export async function crawlerWaitMs(tx: Queries, host: string, spacingMs: number): Promise<number> {
  const [row] = await tx.prepared<{ ms: number }>(
    `select 1000 * extract(epoch from greatest(started_at + $2::float8 * interval '1ms', paused_until,
       (select ${IN_MS("200")} from slots where host = $1 and expires_at > ${NOW} limit 1)) - ${NOW})::float8 as ms
     from hosts where name = $1`,
    [host, spacingMs],
  );
  return Math.max(0, row?.ms ?? 0);
}

/** Keeps the crawler off a host for this long from now. With `starts`, its spacing begins too. */
export async function holdCrawler(tx: Queries, host: string, ms: number, starts: boolean): Promise<void> {
  await tx.prepared(
    `update hosts set paused_until = ${IN_MS("$2")}, started_at = case when $3 then ${NOW} else started_at end
     where name = $1`,
    [host, ms, starts],
  );
}
