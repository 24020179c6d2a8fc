// What an operator who has proven control may do to its reports.
import { and, eq, inArray } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { endpoints } from "../db/schema.ts";
import { noteErasure } from "../db/state.ts";
import { refreshHosts } from "../schedule/operators.ts";
import { operatorNotes } from "./schema.ts";

export type OperatorNote = typeof operatorNotes.$inferSelect;

export function notesOn({ orm }: Queries, endpointIds: string[]): Promise<OperatorNote[]> {
  return orm.select().from(operatorNotes).where(inArray(operatorNotes.endpointId, endpointIds));
}

/** False when there was none. */
export async function removeNote(tx: Queries, endpointId: string): Promise<boolean> {
  const removed = await tx.orm
    .delete(operatorNotes)
    .where(eq(operatorNotes.endpointId, endpointId))
    .returning();
  await noteErasure(tx);
  return removed.length > 0;
}

/** Replaces the endpoint's note. An empty text leaves none. */
export async function putNote(tx: Queries, note: OperatorNote): Promise<void> {
  await removeNote(tx, note.endpointId);
  if (note.text !== "") await tx.orm.insert(operatorNotes).values(note);
}

export async function hasReport({ orm }: Queries, endpointId: string): Promise<boolean> {
  return (await orm.$count(endpoints, eq(endpoints.id, endpointId))) > 0;
}

/** The last attempt keeps its date, so the interval holds. Failures stay counted, so one more backs off again. */
export async function liftBackOff(tx: Queries, host: string): Promise<void> {
  await tx.orm
    .update(endpoints)
    .set({ backedOff: false })
    .where(and(eq(endpoints.host, host), endpoints.backedOff));
  await refreshHosts(tx, [host]);
}
