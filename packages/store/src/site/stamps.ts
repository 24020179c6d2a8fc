// A stamp sums up the rows that some files of an export are made from, so that the export can tell without
// reading them whether the files still hold. Each write gives a row a new `xmin`, so no writer keeps a counter.
// Rows that change only together with `erasure`, such as an operator's note, need no mention.
import { LIST_PREFIX } from "@mcp-trust/judge/record";
import { SIGHTS_PAGE } from "@mcp-trust/log";
import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { agentOwner, type EventFilter, matching } from "../events/events.ts";
import { AGES_FROM, gradeStage, whileGraded } from "../rounds/grade-expiry.ts";
import { HAS_LISTED, SHOWS_TOOLS } from "./related.ts";

export type Stamp = { name: string; stamp: string };

export interface Ages {
  now: Date;
  /** A grade that ages from before this time is shown in grey. */
  freshSince: Date;
}

const STAMPS_AT_ONCE = 2000;
/** For more, Postgres would compile the query each time, which takes as long as running it. */
const REPORTS_AT_ONCE = 400;

/** Grows each time that a row of `endpoints` comes to be shown otherwise with no write. */
export function gradeAge({ now, freshSince }: Ages): SQL {
  return sql`(${gradeStage(now)} + (${AGES_FROM} < ${freshSince})::int)`;
}

/** One number for the rows of a query, whatever their order. */
function summed(...values: SQL[]): SQL {
  return sql`sum(hashtextextended(concat(${sql.join(values, sql`, ' ', `)}), 0))`;
}

/** A row of `endpoints` as a table shows it. */
function tableRow(ages: Ages): SQL[] {
  const title = sql`(select title from search_entries where endpoint_id = endpoints.id)`;
  return [sql`endpoints.id`, sql`endpoints.xmin`, gradeAge(ages), title];
}

const EVENT_ROWS = summed(sql`events.id`, sql`events.xmin`);

/** `page` selects `name` and `stamp` for the names after the one given. Null stamps are left out. */
async function* inOrder(
  { orm }: Queries,
  page: (after: string) => SQL,
  { first = "", atOnce = STAMPS_AT_ONCE } = {},
): AsyncGenerator<Stamp[]> {
  for (let after = first; ; ) {
    const { rows } = await orm.execute<Stamp>(sql`${page(after)} limit ${atOnce}`);
    yield rows.filter(({ stamp }) => stamp !== null);
    const last = rows[atOnce - 1];
    if (!last) return;
    after = last.name;
  }
}

/** By endpoint. Its record, daily totals, Server Card and tool versions are only written together with its row. */
export function reportStamps(db: Queries, ages: Ages): AsyncGenerator<Stamp[]> {
  return inOrder(
    db,
    (after) => sql`
      select id as name, concat_ws(' ', xmin, attempted_at, ${gradeAge(ages)},
        (select 'listed' || ${summed(sql`name`, sql`(select xmin from listings where name = listed_urls.name)`)}
          from listed_urls where endpoint_id = e.id),
        (select 'own' || ${EVENT_ROWS} from events where owner = e.id),
        (select 'moved' || ${EVENT_ROWS} from events where other_owner = e.id),
        (select 'kept' || ${summed(sql`number`)} from tool_versions where endpoint_id = e.id
          and (select true from texts where key = ${LIST_PREFIX} || digest)),
        (select 'shared' from endpoints where tools_hash = e.tools_hash and ${SHOWS_TOOLS} offset 1 limit 1),
        (select operator from hosts own where name = e.host
          and (select true from hosts where operator = own.operator and ${HAS_LISTED} offset 1 limit 1))
      ) as stamp from endpoints e where id > ${after} order by id`,
    { atOnce: REPORTS_AT_ONCE },
  );
}

/** By listed endpoint, for its row and its search entry alone. Each is 16 hex digits. */
export function rowStamps(db: Queries, ages: Ages): AsyncGenerator<Stamp[]> {
  return inOrder(
    db,
    (after) => sql`
      select id as name, encode(int8send(hashtextextended(concat_ws(' ', id, xmin, ${gradeAge(ages)},
        (select xmin from search_entries where endpoint_id = id)), 0)), 'hex') as stamp
      from endpoints where id > ${after} and left_at is null order by id`,
  );
}

export function hostStamps(db: Queries, ages: Ages): AsyncGenerator<Stamp[]> {
  return inOrder(
    db,
    (after) => sql`
      select name, (select ${summed(...tableRow(ages))} from endpoints where host = name)
        || concat((select ' agent' from agents where host = hosts.name)) as stamp
      from hosts where name > ${after} order by name`,
  );
}

/** By registry name. */
export function nameStamps(db: Queries, ages: Ages): AsyncGenerator<Stamp[]> {
  return inOrder(
    db,
    (after) => sql`
      select name, concat(xmin, ' ', (
        select sum((select ${summed(...tableRow(ages))} from endpoints where id = listed_urls.endpoint_id))
        from listed_urls where name = listings.name)) as stamp
      from listings where name > ${after} and not is_bare_url order by name`,
  );
}

/** By the hashes that several endpoints have. */
export function sameToolsStamps(db: Queries, ages: Ages): AsyncGenerator<Stamp[]> {
  return inOrder(
    db,
    (after) => sql`
      select name, (select ${summed(...tableRow(ages))}::text from endpoints
        where tools_hash = name and ${SHOWS_TOOLS}) as stamp
      from (select tools_hash as name from endpoints where tools_hash > ${after} and ${SHOWS_TOOLS}
        group by 1 having count(*) > 1) shared order by name`,
  );
}

/** By the operators that have several hosts. It holds only what `hostsOfOperator` reads, which few probes change. */
export function operatorStamps(db: Queries, now: Date): AsyncGenerator<Stamp[]> {
  const shown = summed(sql`id`, whileGraded("grade", now), sql`state`, sql`flags`);
  return inOrder(
    db,
    (after) => sql`
      select name, (select case when count(own) > 1 then sum(own)::text end from (
        select (select ${shown} from endpoints where host = hosts.name and left_at is null) as own
        from hosts where operator = shared.name offset 0) each_host) as stamp
      from (select operator as name from hosts where operator > ${after} group by 1 having count(*) > 1) shared
      order by name`,
  );
}

/** By the hosts that have an agent card or had one. With `fewestEvents`, only those with so long a history. */
export function agentStamps(db: Queries, fewestEvents = 0): AsyncGenerator<Stamp[]> {
  return inOrder(
    db,
    (after) => sql`
      select name, (
        select case when count(*) >= ${fewestEvents} then
          concat((select xmin from agents where host = known.name), ' ', ${EVENT_ROWS}) end
        from events where owner = ${agentOwner("")} || name) as stamp
      from (select host as name from agents where host > ${after}
        union select host from events where kind = 'a2a' and host > ${after}) known
      order by name`,
  );
}

/** By hash. A list that is kept is whole, since it goes before its tools do. */
export function toolListStamps(db: Queries): AsyncGenerator<Stamp[]> {
  return inOrder(
    db,
    (after) => sql`
      select name, (select '' from texts where key = ${LIST_PREFIX} || digest) as stamp
      from (select hash as name, min(digest) as digest from tool_versions where hash > ${after} group by 1) shown
      order by name`,
  );
}

/** By id. An event's page lists the others that made its edit on its day. */
export function eventStamps(db: Queries): AsyncGenerator<Stamp[]> {
  return inOrder(
    db,
    (after) => sql`
      with page as materialized (
        select id, group_key, date_trunc('day', at, 'utc') as day from events
        where id > ${after} order by id limit ${STAMPS_AT_ONCE}
      ), edits as materialized (
        select group_key, day, (select ${EVENT_ROWS}::text from events
          where group_key = page.group_key and at >= day and at < day + interval '24h') as stamp
        from page group by 1, 2
      )
      select id::text as name, stamp from page join edits using (group_key, day) order by id`,
    { first: "0" },
  );
}

async function stampOf({ orm }: Queries, query: SQL): Promise<string> {
  return (await orm.execute<{ sum: string | null }>(query)).rows[0]?.sum ?? "";
}

export function stampOfEvents(db: Queries, filter: EventFilter): Promise<string> {
  return stampOf(db, sql`select ${EVENT_ROWS} from events where ${matching(filter)}`);
}

export function stampOfSights(db: Queries, page: number): Promise<string> {
  const isOnPage = sql`entry >= ${(page - 1) * SIGHTS_PAGE} and entry < ${page * SIGHTS_PAGE}`;
  return stampOf(db, sql`select ${summed(sql`entry`, sql`xmin`)} from first_sights where ${isOnPage}`);
}

export type IdRange = { after: string; upTo: string };
export type StampedRange = IdRange & { stamp: string };

/** `pieces` selects the `last` id and the `sum` of each. Together the ranges leave no gap. */
async function rangesOf({ orm }: Queries, pieces: SQL): Promise<StampedRange[]> {
  const { rows } = await orm.execute<StampedRange>(sql`
    select after, last::text as "upTo", md5(after || ' ' || sum) as stamp
    from (select coalesce(lag(last::text) over (order by last), '') as after, * from (${pieces}) pieces) ranges
    order by last`);
  return rows;
}

/** The listed endpoints with tools, some 64 at a time. An id itself says whether it begins a range, so the others stay. */
export function toolRanges(db: Queries): Promise<StampedRange[]> {
  return rangesOf(
    db,
    sql`select max(id) as last, ${summed(sql`id`, sql`tools_hash`)} from (
      select id, tools_hash, count(*) filter (where right(id, 2) in ('00', '01', '02', '03')) over (order by id) as piece
      from endpoints where left_at is null and tools_hash is not null) numbered group by piece`,
  );
}

export function eventRanges(db: Queries): Promise<StampedRange[]> {
  return rangesOf(db, sql`select max(id) as last, ${EVENT_ROWS} from events group by id / 250`);
}
