import { type EventDraft, listingStatusEvent } from "@mcp-trust/judge";
import { and, eq, inArray, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { endpoints, listedUrls, listings, moves } from "../db/schema.ts";
import { insertEvents } from "../events/events.ts";

/** Called before the listings change, with the status that each name is about to have. */
export async function announceStatuses(tx: Queries, statuses: Map<string, string>): Promise<void> {
  if (statuses.size === 0) return;
  const links = await tx.orm
    .select({ name: listings.name, was: listings.status, endpoint: endpoints })
    .from(listings)
    .innerJoin(listedUrls, eq(listedUrls.name, listings.name))
    .innerJoin(endpoints, eq(endpoints.id, listedUrls.endpointId))
    .where(and(inArray(listings.name, [...statuses.keys()]), eq(listings.isBareUrl, false)));
  for (const { name, was, endpoint } of links) {
    const status = statuses.get(name) ?? was;
    const subject = { owner: endpoint.id, host: endpoint.host, url: endpoint.url, names: [name] };
    if (status !== was) await insertEvents(tx, subject, [listingStatusEvent(name, was, status)]);
  }
}

export interface Link {
  name: string;
  endpointId: string;
  transport: string;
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
  });
}
