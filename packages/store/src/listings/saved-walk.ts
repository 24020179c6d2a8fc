import { sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { walkedPages } from "../db/schema.ts";
import { readState, type WalkStart, writeState } from "../db/state.ts";

type Page = typeof walkedPages.$inferSelect.page;

export interface Walk extends WalkStart {
  /** Those that have been read and saved. */
  pages: Page[];
}

/** The unfinished walk of this scope, unless it has not advanced for a day. */
export async function savedWalk(db: Queries, scope: string): Promise<Walk | null> {
  const start = await readState(db, "walk");
  if (start?.scope !== scope) return null;
  const rows = await db.orm
    .select()
    .from(walkedPages)
    .where(sql`(select max(at) from walked_pages) > now() - interval '1 day'`)
    .orderBy(walkedPages.id);
  return rows.length > 0 ? { ...start, pages: rows.map(({ page }) => page) } : null;
}

export async function forgetWalk({ orm }: Queries): Promise<void> {
  await orm.delete(walkedPages);
}

export function beginWalk(db: Database, start: WalkStart): Promise<void> {
  return db.write(async (tx) => {
    await forgetWalk(tx);
    await writeState(tx, "walk", start);
  });
}

/** Called once the page's listings are stored. */
export async function savePage(db: Database, page: Page): Promise<void> {
  await db.write(({ orm }) => orm.insert(walkedPages).values({ page }));
}
