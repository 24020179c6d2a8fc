import type { BlindPin } from "@mcp-trust/judge";
import { eq, sql } from "drizzle-orm";
import { believedTime } from "../clock/believed-time.ts";
import type { Queries } from "../db/database.ts";
import { preflightPins } from "./schema.ts";

export async function readPin({ orm }: Queries, key: string): Promise<BlindPin | null> {
  const [row] = await orm.select().from(preflightPins).where(eq(preflightPins.key, key));
  return row ? JSON.parse(row.pin) : null;
}

/** How many there are, once those that nobody asked about in `lifetimeMs` are gone. */
export async function countPins(tx: Queries, lifetimeMs: number): Promise<number> {
  const { orm } = tx;
  const now = await believedTime(tx, new Date());
  await orm.delete(preflightPins).where(sql`seen_at < ${new Date(now.getTime() - lifetimeMs)}`);
  return orm.$count(preflightPins);
}

export async function writePin({ orm }: Queries, key: string, pin: BlindPin): Promise<void> {
  const row = { key, pin: JSON.stringify(pin), seenAt: new Date() };
  await orm.insert(preflightPins).values(row).onConflictDoUpdate({ target: preflightPins.key, set: row });
}
