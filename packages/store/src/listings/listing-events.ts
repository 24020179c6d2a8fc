import { type EventDraft, listingStatusEvent } from "@mcp-trust/judge";
import { keysOf } from "@mcp-trust/judge/record";
import { and, arrayOverlaps, eq, inArray, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { endpoints, events, listedUrls, listings, moves, records } from "../db/schema.ts";
import { insertEvents } from "../events/events.ts";
import { trimHistory } from "../events/retention.ts";

type StatusChange = (name: string, stored: string) => [from: string, to: string];

/** One event for each endpoint that these names list. */
async function announce(tx: Queries, names: string[], changeOf: StatusChange): Promise<void> {
  if (names.length === 0) return;
  const { id: owner, host, url } = endpoints;
  const links = await tx.orm
    .select({ name: listings.name, stored: listings.status, owner, host, url })
    .from(listings)
    .innerJoin(listedUrls, eq(listedUrls.name, listings.name))
    .innerJoin(endpoints, eq(endpoints.id, listedUrls.endpointId))
    .where(and(inArray(listings.name, names), eq(listings.isBareUrl, false)));
  for (const { name, stored, ...endpoint } of links) {
    const [from, to] = changeOf(name, stored);
    if (from !== to)
      await insertEvents(tx, { ...endpoint, names: [name] }, [listingStatusEvent(name, from, to)]);
  }
}

/** Called before the listings change, with the status that each name is about to have. */
export function announceStatuses(tx: Queries, statuses: Map<string, string>): Promise<void> {
  return announce(tx, [...statuses.keys()], (name, stored) => [stored, statuses.get(name) ?? stored]);
}

/**
 * Called once names that the index lacked are stored. A removed listing leaves only its events, so
 * those tell which names were last called deleted. Gives the links that they had then.
 */
export async function announceReturns(tx: Queries, names: string[]): Promise<Link[]> {
  if (names.length === 0) return [];
  const past = await tx.orm
    .select({ names: events.names, endpointId: events.owner, facts: events.facts })
    .from(events)
    .where(and(eq(events.kind, "listing_status"), arrayOverlaps(events.names, names)))
    .orderBy(events.id);
  const deleted = new Map<string, Link[]>();
  for (const {
    names: [name = ""],
    endpointId,
    facts,
  } of past) {
    if (facts.to !== "deleted") deleted.delete(name);
    else deleted.set(name, [...(deleted.get(name) ?? []), { name, endpointId, transport: null }]);
  }
  await announce(tx, [...deleted.keys()], (_, stored) => ["deleted", stored]);
  return [...deleted.values()].flat();
}

export interface Link {
  name: string;
  endpointId: string;
  /** Null when only an event remembers the link. */
  transport: string | null;
}

/** A name has moved when it both lost and gained a URL. Each new one is set against a lost one. */
export async function noteMoves({ orm }: Queries, before: Link[], after: Link[]): Promise<void> {
  const isIn = (links: Link[]): ((link: Link) => boolean) => {
    const keys = new Set(links.map(({ name, endpointId }) => endpointId + name));
    return ({ name, endpointId }) => keys.has(endpointId + name);
  };
  const [wasListed, isListed] = [isIn(before), isIn(after)];
  const lost = before.filter((link) => !isListed(link));
  for (const gained of after.filter((link) => !wasListed(link))) {
    const ofName = lost.filter(({ name }) => name === gained.name);
    const from = ofName.find(({ transport }) => transport === gained.transport) ?? ofName[0];
    const move = from && { name: gained.name, fromId: from.endpointId, toId: gained.endpointId };
    if (move) await orm.insert(moves).values(move).onConflictDoNothing();
  }
}

export type Move = typeof moves.$inferSelect;

/** Moves whose new URL has been tried, never will be, or has kept the event waiting for a day. */
export function ripeMoves({ orm }: Queries): Promise<Move[]> {
  const isSettled = sql`(select state <> 'pending' or not probeable from endpoints where id = ${moves.toId})`;
  return orm
    .select()
    .from(moves)
    .where(sql`${isSettled} or at < now() - interval '1 day'`)
    .orderBy(moves.at)
    .limit(100);
}

export function announceMove(db: Database, { name, fromId, toId }: Move, event: EventDraft): Promise<void> {
  return db.write(async (tx) => {
    const isIt = and(eq(moves.name, name), eq(moves.fromId, fromId), eq(moves.toId, toId));
    // Another scheduler may have got here first, or a host has opted out.
    if ((await tx.orm.delete(moves).where(isIt).returning()).length === 0) return;
    const rows = await tx.orm
      .select()
      .from(endpoints)
      .where(inArray(endpoints.id, [fromId, toId]));
    const [from, to] = [fromId, toId].map((id) => rows.find((row) => row.id === id));
    if (!from || !to) return;
    const subject = {
      owner: toId,
      host: to.host,
      url: to.url,
      names: [name],
      otherOwner: fromId,
      otherHost: from.host,
    };
    await insertEvents(tx, subject, [event]);
    const [stored] = await tx.orm.select().from(records).where(eq(records.endpointId, toId));
    if (stored) await trimHistory(tx, toId, keysOf(stored.record));
  });
}
