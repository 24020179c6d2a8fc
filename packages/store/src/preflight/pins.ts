import type { BlindPin } from "@mcp-trust/judge";
import { eq, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { preflightPins } from "./schema.ts";

export async function readPin({ orm }: Queries, key: string): Promise<BlindPin | null> {
  const [row] = await orm.select().from(preflightPins).where(eq(preflightPins.key, key));
  return row ? JSON.parse(row.pin) : null;
}

/** How many there are, once those that nobody asked about in `lifetimeMs` are gone. */
export async function countPins({ orm }: Queries, lifetimeMs: number): Promise<number> {
  await orm.delete(preflightPins).where(sql`seen_at < ${new Date(Date.now() - lifetimeMs)}`);
  return orm.$count(preflightPins);
}

export async function writePin({ orm }: Queries, key: string, pin: BlindPin): Promise<void> {
  const row = { key, pin: JSON.stringify(pin), seenAt: new Date() };
  await orm.insert(preflightPins).values(row).onConflictDoUpdate({ target: preflightPins.key, set: row });
}
