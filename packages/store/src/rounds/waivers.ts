import { applyWaivers, type Flag, type Waiver } from "@mcp-trust/judge";
import { type EndpointRecord, keysOf, measuredOf, type Texts } from "@mcp-trust/judge/record";
import type { Queries } from "../db/database.ts";
import { loadTexts } from "./texts.ts";

/** Every waiver, as a JSON array that a statement can return beside its other work. */
export const ALL_WAIVERS = `(
  select coalesce(json_agg(json_build_object('kind', kind, 'toolHash', tool_hash, 'reason', reason)
    order by tool_hash, kind), '[]') from waivers)`;

export async function listWaivers(db: Queries): Promise<Waiver[]> {
  const [row] = await db.prepared<{ waivers: Waiver[] }>(`select ${ALL_WAIVERS} as waivers`);
  return row?.waivers ?? [];
}

export function flagsOf({ verdict }: EndpointRecord): Flag[] {
  return [...verdict.flags, ...(verdict.grading?.flags ?? [])];
}

/** Whether any of the flags was settled under other waivers. */
export function areBehind(flags: Flag[], current: Waiver[]): boolean {
  const reasonFor = ({ kind, toolHash }: Flag): string | null =>
    current.find((waiver) => waiver.kind === kind && waiver.toolHash === toolHash)?.reason ?? null;
  return flags.some((flag) => flag.waived !== reasonFor(flag));
}

export function underWaivers(record: EndpointRecord, texts: Texts, current: Waiver[]): EndpointRecord {
  return { ...record, verdict: applyWaivers(measuredOf(record, texts), current) };
}

/** A claim may read a record that a new waiver has not reached yet. A round that built on that would undo it. */
export async function underItsWaivers<Held extends { record: EndpointRecord | null; waivers: Waiver[] }>(
  db: Queries,
  claim: Held,
): Promise<Held> {
  const { record, waivers } = claim;
  if (!record || !areBehind(flagsOf(record), waivers)) return claim;
  return { ...claim, record: underWaivers(record, await loadTexts(db, keysOf(record)), waivers) };
}
