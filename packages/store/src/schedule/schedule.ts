import { sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { CHANGED_WEIGHT, HEAD_START_ROUNDS } from "./order.ts";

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

// The statements in choose.ts and claims.ts start with the same three parameters. Inside a subquery,
// their values are hidden from Postgres, which then keeps one plan. Planning costs more than running these.
export const NOW = "statement_timestamp()";
export const INTERVAL = "$2::float8 * interval '1ms'";
export const DUE_BEFORE = `(select least($1::timestamptz, ${NOW}) - ${INTERVAL})`;
export const BACKED_OFF_DUE_BEFORE = `(${DUE_BEFORE} - ${BACK_OFF_FACTOR - 1} * ${INTERVAL})`;
export const BACK_OFF_SHIFT = `${BACK_OFF_FACTOR - 1} * ${INTERVAL}`;
/** Work is late once it has been due for a whole interval. For what changed lately, time runs faster. */
export const CHANGED_LATE_BEFORE = `(${DUE_BEFORE} - ${INTERVAL} / ${CHANGED_WEIGHT})`;
export const SPACING = "(select $3::float8 * interval '1ms')";
export const READY_AT = `greatest(h.started_at + ${SPACING}, h.paused_until)`;
export const IS_DUE = `e.probeable and e.attempted_at <=
  case when e.backed_off then ${BACKED_OFF_DUE_BEFORE} else ${DUE_BEFORE} end`;

const ROUND = `(select (value::json ->> 'roundMs')::float8 * interval '1ms' from index_state where key = 'waits')`;

/** For an endpoint that changed lately: the attempt at which any other would be as late as it counts. */
export function weighted(attempt: string): string {
  return `least(${attempt}, greatest(${NOW} - ${HEAD_START_ROUNDS} * ${ROUND},
    ${DUE_BEFORE} - ${CHANGED_WEIGHT} * (${DUE_BEFORE} - ${attempt})))`;
}

export function paceValues({ asOf, intervalMs, hostSpacingMs }: Pace): unknown[] {
  return [asOf, intervalMs, hostSpacingMs];
}

/** Whether the attempt of the endpoint `e` can only have come from a wrong clock. */
export function isDatedAhead(interval: string): string {
  return `e.attempted_at > ${NOW} + ${interval}`;
}

/** Whether the row of a host or an operator has any endpoint that is due. */
export function hasDueWork(row: string): string {
  return `(${row}.new_since is not null or ${row}.oldest_attempt <= ${DUE_BEFORE}
    or ${row}.oldest_backed_off <= ${BACKED_OFF_DUE_BEFORE})`;
}

/** Fills the free places in the sample, one endpoint to a host, and from each operator in turn. */
export async function topUpSample(db: Database): Promise<void> {
  const free = sql`greatest(0, ${SAMPLE_SIZE}::int - (select count(*) from endpoints where sampled))`;
  const isEligible = sql`probeable and host not in (select host from endpoints where sampled)`;
  // While a place is free this reads every endpoint, so it is done without the lock.
  const { rows } = await db.orm.execute<{ id: string }>(sql`
    select id from (select distinct on (host) id, host from endpoints where ${isEligible} order by host, id) firsts
    join hosts on name = host
    order by row_number() over (partition by operator order by host), host limit ${free}`);
  if (rows.length === 0) return;
  await db.write(({ orm }) =>
    orm.execute(sql`
      update endpoints set sampled = true where id = any(array(
        select id from endpoints where id = any(${sql.param(rows.map(({ id }) => id))}) and ${isEligible} limit ${free}))`),
  );
}

/** The database's clock, which all processes share, to the microsecond. */
export async function databaseNow({ orm }: Queries): Promise<string> {
  const { rows } = await orm.execute(sql`select to_json(statement_timestamp()) as now`);
  return String(rows[0]?.now);
}

/** When an endpoint falls due. Null when no probe is planned. */
export function nextProbeAt(
  row: { probeable: boolean; sampled: boolean; attemptedAt: Date; backedOff: boolean },
  { intervalMs, sampleOnly }: Pick<Pace, "intervalMs" | "sampleOnly">,
): Date | null {
  if (!row.probeable || (sampleOnly && !row.sampled)) return null;
  return new Date(row.attemptedAt.getTime() + intervalMs * (row.backedOff ? BACK_OFF_FACTOR : 1));
}
