import { sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { LARGE_HOST } from "../db/schema.ts";

/** The limits of politeness, as they are set now. Nothing stored depends on them. */
export interface Pace {
  intervalMs: number;
  hostSpacingMs: number;
  concurrency: number;
  /** Probe only the sample: there is no contact address. */
  sampleOnly: boolean;
  /** A crawl fixes the moment that "due" refers to, so that it takes each endpoint once. */
  asOf: string | null;
}

export const BACK_OFF_AFTER = 8;
export const BACK_OFF_FACTOR = 4;
export const SAMPLE_SIZE = 200;

// Every statement here and in claims.ts starts with the same three parameters.
export const NOW = "statement_timestamp()";
const INTERVAL = "$2::float8 * interval '1ms'";
export const DUE_BEFORE = `(coalesce($1::timestamptz, ${NOW}) - ${INTERVAL})`;
export const BACKED_OFF_DUE_BEFORE = `(${DUE_BEFORE} - ${BACK_OFF_FACTOR - 1} * ${INTERVAL})`;
export const BACK_OFF_SHIFT = `${BACK_OFF_FACTOR - 1} * ${INTERVAL}`;
export const READY_AT = "greatest(h.started_at + $3::float8 * interval '1ms', h.paused_until)";
export const IS_DUE = `e.probeable and e.attempted_at <=
  case when e.backed_off then ${BACKED_OFF_DUE_BEFORE} else ${DUE_BEFORE} end`;

export function paceValues({ asOf, intervalMs, hostSpacingMs }: Pace): unknown[] {
  return [asOf, intervalMs, hostSpacingMs];
}

const CLAIMED_HOSTS = `array(select host from slots where host is not null and expires_at > ${NOW})`;

/** Hosts with an endpoint that is due and that meet `condition`, each lane read in index order. */
function dueHosts(sampleOnly: boolean, condition: string, limit: string): string {
  const lane = (since: string, from: string, order: string): string =>
    `(select h.name, ${since} as since, h.size, ${READY_AT} as ready_at
      from ${from} and ${condition} order by ${order} limit ${limit})`;
  if (sampleOnly) {
    const sample = `endpoints e join hosts h on h.name = e.host where e.sampled and ${IS_DUE}`;
    return lane("e.attempted_at", sample, "e.attempted_at");
  }
  // A turn that a large host misses is lost for good, so it goes ahead by the time that its spacing needs.
  const headStart = "h.oldest_attempt - h.size * $3::float8 * interval '1ms'";
  return [
    lane(headStart, `hosts h where h.size >= ${LARGE_HOST} and h.oldest_attempt <= ${DUE_BEFORE}`, "since"),
    lane(
      "h.oldest_attempt",
      `hosts h where h.oldest_attempt <= ${DUE_BEFORE}`,
      "h.oldest_attempt, h.size desc",
    ),
    lane(
      `h.oldest_backed_off + ${BACK_OFF_SHIFT}`,
      `hosts h where h.oldest_backed_off <= ${BACKED_OFF_DUE_BEFORE}`,
      "h.oldest_backed_off",
    ),
  ].join(" union all ");
}

/** Up to `limit` hosts that may be probed now, the longest due first. */
export async function readyHosts(
  db: Queries,
  pace: Pace,
  limit: number,
  except: string[],
): Promise<string[]> {
  const isFree = `${READY_AT} <= ${NOW} and h.name <> all($4::text[]) and h.name <> all(${CLAIMED_HOSTS})`;
  // A constant limit keeps one plan good for every call.
  const lanes = dueHosts(pace.sampleOnly, isFree, String(2 * pace.concurrency));
  const rows = await db.prepared<{ name: string }>(
    `select name from (${lanes}) due order by since, size desc`,
    [...paceValues(pace), except],
  );
  return [...new Set(rows.map((row) => row.name))].slice(0, limit);
}

export interface Outlook {
  /** Until a due host that is not in `except` or claimed may be probed; null when there is none. */
  nextInMs: number | null;
  /** Whether anything is due, apart from hosts paused for longer than the caller will wait. */
  hasWork: boolean;
  /** The age of the oldest probe in flight anywhere; null when there is none. */
  oldestClaimMs: number | null;
}

/** For when no more hosts are ready. The due hosts are then all waiting, so there are few to read. */
export async function outlook(
  db: Queries,
  pace: Pace,
  except: string[],
  patienceMs: number,
): Promise<Outlook> {
  const lanes = dueHosts(pace.sampleOnly, `h.paused_until <= ${NOW} + $5::float8 * interval '1ms'`, "10000");
  const [row] = await db.prepared<Outlook>(
    `select count(*) > 0 as "hasWork",
       1000 * extract(epoch from min(ready_at)
         filter (where name <> all($4::text[]) and name <> all(${CLAIMED_HOSTS})) - ${NOW})::float8 as "nextInMs",
       (select 1000 * extract(epoch from ${NOW} - min(claimed_at))::float8
         from slots where expires_at > ${NOW}) as "oldestClaimMs"
     from (${lanes}) due`,
    [...paceValues(pace), except, patienceMs],
  );
  return row ?? { hasWork: false, nextInMs: null, oldestClaimMs: null };
}

function oldestAttempt(backedOff: boolean): string {
  return `(select min(e.attempted_at) from endpoints e
    where e.host = h.name and e.probeable and ${backedOff ? "" : "not"} e.backed_off)`;
}

export const REFRESH_HEADS = `oldest_attempt = ${oldestAttempt(false)}, oldest_backed_off = ${oldestAttempt(true)}`;

/** After endpoints of these hosts were added, removed or moved between lanes. */
export async function refreshHosts(tx: Queries, names: string[]): Promise<void> {
  await tx.orm.execute(sql`
    update hosts h set ${sql.raw(REFRESH_HEADS)},
      size = (select count(*) from (select from endpoints e where e.host = h.name and e.probeable limit 1000) some_of)
    where h.name = any(${sql.param(names)})`);
}

/** Fills the free places in the sample, one endpoint to a host. */
export async function topUpSample(db: Database): Promise<void> {
  await db.write(async ({ orm }) => {
    const { rows } = await orm.execute(sql`select count(*)::int as taken from endpoints where sampled`);
    const free = SAMPLE_SIZE - Number(rows[0]?.taken);
    if (free <= 0) return;
    await orm.execute(sql`
      update endpoints set sampled = true where id in (
        select distinct on (host) id from endpoints
        where probeable and host not in (select host from endpoints where sampled)
        order by host, id limit ${free})`);
  });
}

/** The database's clock, which all processes share, to the microsecond. */
export async function databaseNow({ orm }: Queries): Promise<string> {
  const { rows } = await orm.execute(sql`select to_json(statement_timestamp()) as now`);
  return String(rows[0]?.now);
}
