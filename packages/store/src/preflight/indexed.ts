import type { Address } from "@mcp-trust/core";
import type { EventKind } from "@mcp-trust/judge";
import type { EndpointRecord } from "@mcp-trust/judge/record";
import { and, desc, eq, inArray, isNull } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { endpoints, events, records, serverCards } from "../db/schema.ts";
import type { StoredEvent } from "../events/events.ts";
import { type Dossier, listingsOf } from "../site/reading.ts";
import { endpointsSpelt } from "../site/spellings.ts";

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

/** The closest spelling that is listed, or else the closest that once was. */
export async function findIndexed(tx: Queries, asked: Address[]): Promise<Indexed | null> {
  const { orm } = tx;
  const spellings = await endpointsSpelt(tx, asked);
  const row = spellings.find(({ leftAt }) => leftAt === null) ?? spellings[0];
  if (!row) return null;
  const { report, checkedAt } = serverCards;
  const [stored] = await orm
    .select({ record: records.record, serverCard: { report, checkedAt } })
    .from(records)
    .leftJoin(serverCards, eq(serverCards.endpointId, records.endpointId))
    .where(eq(records.endpointId, row.id));
  const latest = (kinds?: EventKind[]): Promise<EventSummary[]> =>
    orm
      .select({ at: events.at, kind: events.kind, severity: events.severity, facts: events.facts })
      .from(events)
      .where(and(eq(events.owner, row.id), kinds && inArray(events.kind, kinds)))
      .orderBy(desc(events.id))
      .limit(EVENTS);
  const all = await latest();
  return {
    row,
    record: stored?.record ?? null,
    serverCard: stored?.serverCard ?? null,
    listings: (await listingsOf(tx, [row.id])).get(row.id) ?? [],
    events: all,
    toolEvents:
      all.length < EVENTS ? all.filter(({ kind }) => TOOL_KINDS.includes(kind)) : await latest(TOOL_KINDS),
  };
}
