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

/** The same edit on many endpoints of one operator, once. */
export async function newestGroups(db: Database, filter: EventFilter, limit: number): Promise<Group[]> {
  const groups = new Map((await eventGroups(db, filter, limit)).map((group) => [group.firstId, group]));
  const shown: Group[] = [];
  for await (const event of eventsById(db, [...groups.keys()])) {
    const group = groups.get(event.id);
    if (group) shown.push({ ...group, event });
  }
  return shown;
}

export function whereOf({ event, count }: Group): string {
  const others = plural(count - 1, event.kind === "a2a" ? "more agent" : "more endpoint");
  return count > 1 ? `${event.host} and ${others}` : event.host;
}
