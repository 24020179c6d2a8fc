import type { EventKind } from "@mcp-trust/judge";
import type { EndpointRecord } from "@mcp-trust/judge/record";
import { and, desc, eq, inArray, isNull } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { endpoints, events, records, serverCards } from "../db/schema.ts";
import type { StoredEvent } from "../events/events.ts";
import { type Dossier, type EndpointRow, listingsOf } from "../site/reading.ts";

export type EventSummary = Pick<StoredEvent, "at" | "kind" | "severity" | "facts">;

/** A dossier less its tool definitions and daily totals, which a preflight answer does not need. */
export interface Indexed extends Pick<Dossier, "row" | "listings" | "serverCard"> {
  record: EndpointRecord | null;
  /** The newest first, of all kinds and of the tools and their metadata alone. */
  events: EventSummary[];
  toolEvents: EventSummary[];
}

const EVENTS = 10;
const TOOL_KINDS: EventKind[] = ["tools", "metadata"];

export function isListed({ orm }: Queries, id: string): Promise<boolean> {
  return orm.$count(endpoints, and(eq(endpoints.id, id), isNull(endpoints.leftAt))).then(Boolean);
}

/** The first of these endpoints that is listed, or else the first that once was. */
export async function findIndexed(tx: Queries, ids: string[]): Promise<Indexed | null> {
  const { orm } = tx;
  const { report, checkedAt } = serverCards;
  const found = await orm
    .select({ row: endpoints, record: records.record, serverCard: { report, checkedAt } })
    .from(endpoints)
    .leftJoin(records, eq(records.endpointId, endpoints.id))
    .leftJoin(serverCards, eq(serverCards.endpointId, endpoints.id))
    .where(inArray(endpoints.id, ids));
  const rank = ({ id, leftAt }: EndpointRow): number => ids.indexOf(id) + (leftAt ? ids.length : 0);
  const [best] = found.sort((a, b) => rank(a.row) - rank(b.row));
  if (!best) return null;
  const { row } = best;
  const latest = (kinds?: EventKind[]): Promise<EventSummary[]> =>
    orm
      .select({ at: events.at, kind: events.kind, severity: events.severity, facts: events.facts })
      .from(events)
      .where(and(eq(events.owner, row.id), kinds && inArray(events.kind, kinds)))
      .orderBy(desc(events.id))
      .limit(EVENTS);
  const all = await latest();
  return {
    ...best,
    listings: (await listingsOf(tx, [row.id])).get(row.id) ?? [],
    events: all,
    toolEvents:
      all.length < EVENTS ? all.filter(({ kind }) => TOOL_KINDS.includes(kind)) : await latest(TOOL_KINDS),
  };
}
