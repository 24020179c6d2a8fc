import type { Json } from "@mcp-trust/core";
import { LIST_PREFIX, listKey, toolsOf } from "@mcp-trust/judge/record";
import { and, desc, eq, getTableColumns, inArray, type SQL, sql } from "drizzle-orm";
import { inSlices, withinBytes } from "../db/batches.ts";
import type { Queries } from "../db/database.ts";
import { loadTexts } from "../rounds/texts.ts";
import { toolVersions } from "./schema.ts";

export type ToolVersion = typeof toolVersions.$inferSelect & { isKept: boolean };

export interface KeptList {
  digest: string;
  tools: Json[];
}

const IS_KEPT = sql<boolean>`coalesce(
  (select true from texts where key = ${LIST_PREFIX} || tool_versions.digest), false)`;
const LISTS_AT_ONCE = 100;
const BYTES_AT_ONCE = 8_000_000;

/** The newest first. */
export function versionsOf({ orm }: Queries, endpointIds: string[]): Promise<ToolVersion[]> {
  return orm
    .select({ ...getTableColumns(toolVersions), isKept: IS_KEPT })
    .from(toolVersions)
    .where(inArray(toolVersions.endpointId, endpointIds))
    .orderBy(desc(toolVersions.number));
}

function firstKept({ orm }: Queries, condition: SQL, limit: number) {
  const { hash, digest, bytes } = toolVersions;
  return orm
    .selectDistinctOn([hash], { hash, digest, bytes })
    .from(toolVersions)
    .where(and(condition, IS_KEPT))
    .orderBy(hash, digest)
    .limit(limit);
}

/** A list that has lost a tool to the limit on history is left out. */
async function wholeLists(db: Queries, versions: Pick<ToolVersion, "digest">[]): Promise<KeptList[]> {
  const digests = versions.flatMap(({ digest }) => digest ?? []);
  const texts = await loadTexts(db, digests.map(listKey));
  const isWhole = (digest: string): boolean => {
    const members: string[] | null = JSON.parse(texts.get(listKey(digest)) ?? "null");
    return members?.every((member) => texts.has(member)) ?? false;
  };
  return digests.filter(isWhole).map((digest) => ({ digest, tools: toolsOf(digest, texts) }));
}

export async function keptList(db: Queries, hash: string): Promise<KeptList | undefined> {
  return (await wholeLists(db, await firstKept(db, eq(toolVersions.hash, hash), 1)))[0];
}

/** Those with these hashes that are kept, each once, however many endpoints have shown it. */
export async function* keptLists(db: Queries, hashes: string[]): AsyncGenerator<KeptList[]> {
  for (const some of inSlices(hashes, LISTS_AT_ONCE)) {
    const versions = await firstKept(db, inArray(toolVersions.hash, some), LISTS_AT_ONCE);
    for (const batch of withinBytes(versions, BYTES_AT_ONCE)) yield await wholeLists(db, batch);
  }
}
