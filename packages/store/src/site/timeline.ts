import { DAY } from "@mcp-trust/core";
import { and, desc, eq, gte, lt, ne, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { events } from "../db/schema.ts";
import { type EventFilter, eventsById, matching, type StoredEvent } from "../events/events.ts";
import { type EventGroup, groupsWhere } from "../events/groups.ts";

/** The newest events of each owner, those that moved a name away from it too. */
export async function latestEvents(
  db: Queries,
  owners: string[],
  limit: number,
): Promise<Map<string, StoredEvent[]>> {
  const { rows } = await db.orm.execute<{ subject: string; id: string }>(sql`
    select subject, id from unnest(${sql.param(owners)}::text[]) as given (subject), lateral (
      select id from (select id from events where owner = subject or other_owner = subject offset 0) own
      order by id desc limit ${limit}
    ) newest`);
  const byId = new Map<number, StoredEvent>();
  for await (const event of eventsById(db, [...new Set(rows.map(({ id }) => Number(id)))]))
    byId.set(event.id, event);
  const byOwner = new Map<string, StoredEvent[]>(owners.map((owner) => [owner, []]));
  for (const { subject, id } of rows) {
    const event = byId.get(Number(id));
    if (event) byOwner.get(subject)?.push(event);
  }
  return byOwner;
}

/** A UTC day, as 2026-01-31. */
export function dayOf(time: Date): string {
  return time.toISOString().slice(0, 10);
}

function onDay(day: string): SQL | undefined {
  return and(gte(events.at, new Date(day)), lt(events.at, new Date(Date.parse(day) + DAY)));
}

export function groupsOfDay(db: Queries, filter: EventFilter, day: string): Promise<EventGroup[]> {
  return groupsWhere(db, and(matching(filter), onDay(day)));
}

/** The last day with an event, before the given one if there is one. */
export async function lastDay(
  { orm }: Queries,
  filter: EventFilter,
  before?: string,
): Promise<string | null> {
  const [event] = await orm
    .select({ at: events.at })
    .from(events)
    .where(and(matching(filter), before === undefined ? undefined : lt(events.at, new Date(before))))
    .orderBy(desc(events.at))
    .limit(1);
  return event ? dayOf(event.at) : null;
}

export type Sibling = Pick<StoredEvent, "id" | "host" | "url">;

/** The first other endpoints or agents that made its edit on its day, each once. */
export function siblingsOf(
  { orm }: Queries,
  { groupKey, at, owner }: StoredEvent,
  limit: number,
): Promise<Sibling[]> {
  const day = dayOf(at);
  const isRepeat = sql`(select true from events earlier
    where earlier.owner = events.owner and earlier.id < events.id
      and earlier.group_key = events.group_key and earlier.at >= ${new Date(day)} limit 1)`;
  return orm
    .select({ id: events.id, host: events.host, url: events.url })
    .from(events)
    .where(and(eq(events.groupKey, groupKey), onDay(day), ne(events.owner, owner), sql`${isRepeat} is null`))
    .orderBy(events.at, events.id)
    .limit(limit);
}
