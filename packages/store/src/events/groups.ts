import { DAY } from "@mcp-trust/core";
import { and, count, desc, gte, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { events } from "../db/schema.ts";
import { type EventFilter, matching } from "./events.ts";

export interface EventGroup {
  /** Its first event, which gives the group an id that later members do not change. */
  firstId: number;
  newestAt: Date;
  /** How many endpoints or agents had the edit. */
  count: number;
}

/**
 * The groups among one day's events, the last to begin first. Events join when they are the same edit
 * and follow the same edits of their kind. So an edit that is undone and made again is a new group,
 * and the undoing stays below it even when other endpoints join that later.
 */
export function groupsWhere({ orm }: Queries, condition: SQL | undefined) {
  const { id, at, groupKey, owner, kind } = events;
  const editsSoFar = sql`sum(hashtext(${groupKey})) over (partition by ${owner}, ${kind} order by ${id})`;
  const members = orm
    .select({ id, at, groupKey, editsSoFar: editsSoFar.as("edits_so_far") })
    .from(events)
    .where(condition)
    .as("members");
  const firstId = sql`min(${members.id})`.mapWith(Number);
  return orm
    .select({ firstId, newestAt: sql`max(${members.at})`.mapWith(at), count: count() })
    .from(members)
    .groupBy(members.groupKey, sql`${members.editsSoFar}`)
    .orderBy(desc(firstId));
}

/** The newest groups. A UTC day is read whole, so its counts are right. */
export async function eventGroups(db: Queries, filter: EventFilter, limit: number): Promise<EventGroup[]> {
  const groups: EventGroup[] = [];
  for (let upTo = filter.upTo; groups.length < limit; ) {
    const [newest] = await db.orm
      .select({ id: events.id, at: events.at })
      .from(events)
      .where(matching({ ...filter, upTo }))
      .orderBy(desc(events.id))
      .limit(1);
    if (!newest) break;
    const dayStart = new Date(Math.floor(newest.at.getTime() / DAY) * DAY);
    const ofDay = and(matching({ ...filter, upTo }), gte(events.at, dayStart));
    const rows = await groupsWhere(db, ofDay).limit(limit - groups.length);
    groups.push(...rows);
    upTo = Math.min(...rows.map(({ firstId }) => firstId)) - 1;
  }
  return groups;
}
