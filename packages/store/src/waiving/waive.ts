// A waiver is stored first and then carried to each record, so that no step holds the write lock for long.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Flag, settleFlags, type Waiver } from "@mcp-trust/judge";
import { type EndpointRecord, keysOf } from "@mcp-trust/judge/record";
import { and, eq } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { agents, records, waivers } from "../db/schema.ts";
import { noteErasure, readState, writeState } from "../db/state.ts";
import { saveRecord } from "../rounds/save-record.ts";
import { loadTexts } from "../rounds/texts.ts";
import { areBehind, flagsOf, listWaivers, underWaivers } from "../rounds/waivers.ts";
import { flaggedAgents, flaggedEndpoints } from "./flagged.ts";

async function storedRecord({ orm }: Queries, id: string): Promise<EndpointRecord | undefined> {
  return (await orm.select().from(records).where(eq(records.endpointId, id)))[0]?.record;
}

/** Judges without the lock, and starts over if a round or another waiver came in between. */
async function gradeEndpoint(db: Database, id: string): Promise<void> {
  const read = async (tx: Queries) => ({
    record: await storedRecord(tx, id),
    current: await listWaivers(tx),
  });
  const { texts, ...before } = await db.snapshot(async (tx) => {
    const found = await read(tx);
    return { ...found, texts: await loadTexts(tx, found.record ? keysOf(found.record) : []) };
  });
  const { record, current } = before;
  if (!record || !areBehind(flagsOf(record), current)) return;
  const graded = underWaivers(record, texts, current);
  const wasSaved = await db.write(async (tx) => {
    const stands = isDeepStrictEqual(await read(tx), before);
    if (stands) await saveRecord(tx, id, graded);
    return stands;
  });
  if (!wasSaved) await gradeEndpoint(db, id);
}

async function gradeAgent(tx: Queries, host: string): Promise<void> {
  const [[agent], current] = [
    await tx.orm.select().from(agents).where(eq(agents.host, host)),
    await listWaivers(tx),
  ];
  if (!agent || !areBehind(agent.flags, current)) return;
  await tx.orm
    .update(agents)
    .set({ flags: settleFlags(agent.flags, current) })
    .where(eq(agents.host, host));
}

async function unapplied(db: Queries): Promise<Record<string, string>> {
  return (await readState(db, "unappliedWaivers")) ?? {};
}

async function noteUnapplied(tx: Queries, toolHash: string): Promise<void> {
  await writeState(tx, "unappliedWaivers", { ...(await unapplied(tx)), [toolHash]: randomUUID() });
}

/** Grades again whatever shows this definition, each in a transaction of its own, and returns its URLs. */
async function gradeAgain(db: Database, toolHash: string, signal?: AbortSignal): Promise<string[]> {
  const token = (await unapplied(db))[toolHash];
  const urls: string[] = [];
  for await (const { key, url } of flaggedEndpoints(db, toolHash, signal)) {
    await gradeEndpoint(db, key);
    urls.push(url);
  }
  for await (const { key, url } of flaggedAgents(db, toolHash, signal)) {
    await db.write((tx) => gradeAgent(tx, key));
    urls.push(url);
  }
  await db.write(async (tx) => {
    const { [toolHash]: latest, ...others } = await unapplied(tx);
    if (latest === token) await writeState(tx, "unappliedWaivers", others);
    await noteErasure(tx);
  });
  return urls;
}

/** Ends the work of a `waive` that was stopped: some endpoints get no further round. */
export async function finishWaivers(db: Database, signal: AbortSignal): Promise<void> {
  for (const toolHash of Object.keys(await unapplied(db))) await gradeAgain(db, toolHash, signal);
}

/** The kinds of flag that a definition raises now, anywhere in the index. */
export async function kindsRaisedBy(db: Queries, toolHash: string): Promise<Waiver["kind"][]> {
  const flags: Flag[] = [];
  for await (const { key } of flaggedEndpoints(db, toolHash)) {
    flags.push(...((await storedRecord(db, key))?.verdict.flags ?? []));
    break;
  }
  for await (const { key } of flaggedAgents(db, toolHash)) {
    flags.push(...((await db.orm.select().from(agents).where(eq(agents.host, key)))[0]?.flags ?? []));
    break;
  }
  return [...new Set(flags.filter((flag) => flag.toolHash === toolHash).map((flag) => flag.kind))];
}

export async function addWaiver(db: Database, waiver: Waiver): Promise<string[]> {
  await db.write(async (tx) => {
    const target = [waivers.toolHash, waivers.kind];
    await tx.orm.insert(waivers).values(waiver).onConflictDoUpdate({ target, set: waiver });
    await noteUnapplied(tx, waiver.toolHash);
  });
  return gradeAgain(db, waiver.toolHash);
}

/** Null when there was no such waiver, and no removal of it to finish. */
export async function removeWaiver(
  db: Database,
  { toolHash, kind }: Omit<Waiver, "reason">,
): Promise<string[] | null> {
  const hasWork = await db.write(async (tx) => {
    const isIt = and(eq(waivers.toolHash, toolHash), eq(waivers.kind, kind));
    if ((await tx.orm.delete(waivers).where(isIt).returning()).length > 0) await noteUnapplied(tx, toolHash);
    return toolHash in (await unapplied(tx));
  });
  return hasWork ? gradeAgain(db, toolHash) : null;
}
