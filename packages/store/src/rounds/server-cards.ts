import type { DiscoveryReport } from "@mcp-trust/card";
import { type JsonObject, storable } from "@mcp-trust/core";
import type { ServerCardUpdate } from "@mcp-trust/judge";
import { eq } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { listings, serverCards } from "../db/schema.ts";

export async function knownServerCard({ orm }: Queries, endpointId: string): Promise<JsonObject | null> {
  const query = orm.select({ card: serverCards.card }).from(serverCards);
  return (await query.where(eq(serverCards.endpointId, endpointId)))[0]?.card ?? null;
}

export async function listedServer({ orm }: Queries, name: string): Promise<JsonObject | null> {
  const query = orm.select({ entry: listings.entry }).from(listings);
  return (await query.where(eq(listings.name, storable(name))))[0]?.entry.server ?? null;
}

/** A rule that fails on any of several documents has failed. */
function verdicts({ results }: DiscoveryReport): { failed: string[]; passed: string[] } {
  const idsOf = (wanted: string): Set<string> =>
    new Set(results.filter(({ status, level }) => status === wanted && level !== "info").map(({ id }) => id));
  const failed = idsOf("fail");
  return { failed: [...failed], passed: [...idsOf("pass")].filter((id) => !failed.has(id)) };
}

/** Most endpoints have neither a card nor a catalog, and get no row. */
export async function saveServerCard(
  { orm }: Queries,
  endpointId: string,
  { report, card, memory }: ServerCardUpdate,
  isFirst: boolean,
): Promise<void> {
  if (report.results.some(({ subject }) => subject !== null)) {
    const row = { endpointId, card, report, checkedAt: new Date(memory.auditedAt), ...verdicts(report) };
    await orm
      .insert(serverCards)
      .values(row)
      .onConflictDoUpdate({ target: serverCards.endpointId, set: row });
  } else if (!isFirst) await orm.delete(serverCards).where(eq(serverCards.endpointId, endpointId));
}
