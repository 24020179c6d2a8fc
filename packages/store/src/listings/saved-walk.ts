import { gt, sql } from "drizzle-orm";
import { inPages } from "../db/batches.ts";
import type { Database, Queries } from "../db/database.ts";
import { walkedPages } from "../db/schema.ts";
import { readState, type WalkStart, writeState } from "../db/state.ts";

type Page = typeof walkedPages.$inferSelect.page;

export interface Walk extends WalkStart {
  /** How many have been read and saved. */
  pages: number;
}

/** The unfinished walk of this scope, unless it has not advanced for a day. */
export async function savedWalk(db: Queries, scope: string): Promise<Walk | null> {
  const start = await readState(db, "walk");
  if (start?.scope !== scope) return null;
  const hasAdvanced = sql`(select max(at) from walked_pages) > now() - interval '1 day'`;
  const pages = await db.orm.$count(walkedPages, hasAdvanced);
  return pages > 0 ? { ...start, pages } : null;
}

/** In order, and a few at a time: together they hold every name. */
export async function* savedPages({ orm }: Queries): AsyncGenerator<Page> {
  const read = (after: string) =>
    orm
      .select()
      .from(walkedPages)
      .where(gt(walkedPages.id, Number(after)))
      .orderBy(walkedPages.id)
      .limit(50);
  for await (const rows of inPages(read, ({ id }) => String(id))) yield* rows.map(({ page }) => page);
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
