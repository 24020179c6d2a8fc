import { plural } from "@mcp-trust/core";
import {
  type Database,
  type EventFilter,
  type EventGroup,
  eventGroups,
  eventsById,
  type StoredEvent,
} from "@mcp-trust/store";

export interface Group extends EventGroup {
  event: StoredEvent;
}

export function alone(event: StoredEvent): Group {
  return { event, firstId: event.id, newestAt: event.at, count: 1 };
}

export async function withEvents(db: Database, groups: EventGroup[]): Promise<Group[]> {
  const byFirstId = new Map(groups.map((group) => [group.firstId, group]));
  const shown: Group[] = [];
  for await (const event of eventsById(db, [...byFirstId.keys()])) {
    const group = byFirstId.get(event.id);
    if (group) shown.push({ ...group, event });
  }
  return shown;
}

/** The same edit on many endpoints of one operator, once. */
export async function newestGroups(db: Database, filter: EventFilter, limit: number): Promise<Group[]> {
  return withEvents(db, await eventGroups(db, filter, limit));
}

export function whereOf({ event, count }: Group): string {
  const others = plural(count - 1, event.kind === "a2a" ? "more agent" : "more endpoint");
  return count > 1 ? `${event.host} and ${others}` : event.host;
}
