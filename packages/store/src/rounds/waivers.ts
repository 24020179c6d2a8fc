import { applyWaivers, settleFlags, type Waiver } from "@mcp-trust/judge";
import { keysOf, measuredOf } from "@mcp-trust/judge/record";
import { and, eq, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { agents, endpoints, records, waivers } from "../db/schema.ts";
import { noteErasure } from "../db/state.ts";
import { saveRecord } from "./save-record.ts";
import { loadTexts } from "./texts.ts";

/** Every waiver, as a JSON array that a statement can return beside its other work. */
export const ALL_WAIVERS = `(
  select coalesce(json_agg(json_build_object('kind', kind, 'toolHash', tool_hash, 'reason', reason)
    order by tool_hash, kind), '[]') from waivers)`;

export async function listWaivers(db: Queries): Promise<Waiver[]> {
  const [row] = await db.prepared<{ waivers: Waiver[] }>(`select ${ALL_WAIVERS} as waivers`);
  return row?.waivers ?? [];
}

/** The records and the agent cards that hold a flag on this definition. */
function flaggedBy({ orm }: Queries, toolHash: string) {
  const mention = `"toolHash":"${toolHash}"`;
  return {
    records: orm
      .select({ id: endpoints.id, url: endpoints.url, record: records.record })
      .from(records)
      .innerJoin(endpoints, eq(endpoints.id, records.endpointId))
      .where(sql`strpos(record, ${mention}) > 0`),
    agents: orm.select().from(agents).where(sql`strpos(flags, ${mention}) > 0`),
  };
}

/** Grades again whatever shows this definition, and returns its URLs. */
async function gradeAgain(tx: Queries, toolHash: string): Promise<string[]> {
  const current = await listWaivers(tx);
  const flagged = flaggedBy(tx, toolHash);
  const urls: string[] = [];
  for (const { id, url, record } of await flagged.records) {
    const measured = measuredOf(record, await loadTexts(tx, keysOf(record)));
    await saveRecord(tx, id, { ...record, verdict: applyWaivers(measured, current) });
    urls.push(url);
  }
  for (const { host, cardUrl, flags } of await flagged.agents) {
    await tx.orm
      .update(agents)
      .set({ flags: settleFlags(flags, current) })
      .where(eq(agents.host, host));
    urls.push(cardUrl);
  }
  await noteErasure(tx);
  return urls;
}

/** The kinds of flag that a definition raises now, anywhere in the index. */
export async function kindsRaisedBy(db: Queries, toolHash: string): Promise<Waiver["kind"][]> {
  const flagged = flaggedBy(db, toolHash);
  const [held] = await flagged.records.limit(1);
  const [agent] = await flagged.agents.limit(1);
  const flags = [...(held?.record.verdict.flags ?? []), ...(agent?.flags ?? [])];
  return [...new Set(flags.filter((flag) => flag.toolHash === toolHash).map((flag) => flag.kind))];
}

export function addWaiver(db: Database, waiver: Waiver): Promise<string[]> {
  return db.write(async (tx) => {
    const target = [waivers.toolHash, waivers.kind];
    await tx.orm.insert(waivers).values(waiver).onConflictDoUpdate({ target, set: waiver });
    return gradeAgain(tx, waiver.toolHash);
  });
}

/** Null when there was no such waiver. */
export function removeWaiver(
  db: Database,
  { toolHash, kind }: Omit<Waiver, "reason">,
): Promise<string[] | null> {
  return db.write(async (tx) => {
    const isIt = and(eq(waivers.toolHash, toolHash), eq(waivers.kind, kind));
    return (await tx.orm.delete(waivers).where(isIt).returning()).length > 0
      ? gradeAgain(tx, toolHash)
      : null;
  });
}
