import { applyWaivers, raisedKinds, settleFlags, type Waiver } from "@mcp-trust/judge";
import { and, eq, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { agents, endpoints, records, waivers } from "../db/schema.ts";
import { noteErasure } from "../db/state.ts";
import { readDossiers } from "../site/reading.ts";

export function listWaivers({ orm }: Queries): Promise<Waiver[]> {
  const { kind, toolHash, reason } = waivers;
  return orm.select({ kind, toolHash, reason }).from(waivers).orderBy(toolHash, kind);
}

/** Grades again whatever shows this definition, and returns its URLs. */
async function gradeAgain(tx: Queries, toolHash: string): Promise<string[]> {
  const { orm } = tx;
  const current = await listWaivers(tx);
  const mention = `"toolHash":"${toolHash}"`;
  const urls: string[] = [];
  for (const { endpointId, record } of await orm
    .select()
    .from(records)
    .where(sql`strpos(record, ${mention}) > 0`)) {
    const [dossier] = await readDossiers(tx, [endpointId]);
    if (!dossier?.measured) continue;
    const verdict = applyWaivers(dossier.measured, current);
    const { score = null, grade = null } = verdict.grading ?? {};
    await orm
      .update(records)
      .set({ record: { ...record, verdict } })
      .where(eq(records.endpointId, endpointId));
    await orm
      .update(endpoints)
      .set({ score, grade, flags: raisedKinds(verdict.flags) })
      .where(eq(endpoints.id, endpointId));
    urls.push(dossier.row.url);
  }
  for (const { host, cardUrl, flags } of await orm
    .select()
    .from(agents)
    .where(sql`strpos(flags, ${mention}) > 0`)) {
    await orm
      .update(agents)
      .set({ flags: settleFlags(flags, current) })
      .where(eq(agents.host, host));
    urls.push(cardUrl);
  }
  await noteErasure(tx);
  return urls;
}

/** The kinds of flag that a definition raises now, anywhere in the index. */
export async function kindsRaisedBy({ orm }: Queries, toolHash: string): Promise<Waiver["kind"][]> {
  const mention = `"toolHash":"${toolHash}"`;
  const [held] = await orm.select().from(records).where(sql`strpos(record, ${mention}) > 0`).limit(1);
  const [agent] = await orm.select().from(agents).where(sql`strpos(flags, ${mention}) > 0`).limit(1);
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
