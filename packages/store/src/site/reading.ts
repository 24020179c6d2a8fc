import type { Measured } from "@mcp-trust/judge";
import { keysOf, measuredOf } from "@mcp-trust/judge/record";
import { and, eq, getTableColumns, gt, inArray, isNull, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { inPages, inSlices, readAhead, withinBytes } from "../db/batches.ts";
import type { Database, Queries } from "../db/database.ts";
import { agents, dailyTotals, endpoints, listedUrls, listings, records, serverCards } from "../db/schema.ts";
import { historyErasedAt } from "../optout/archive.ts";
import { notesOn, type OperatorNote } from "../optout/reports.ts";
import { loadTexts } from "../rounds/texts.ts";
import { type ToolVersion, versionsOf } from "../versions/read.ts";

export type EndpointRow = typeof endpoints.$inferSelect;
export type AgentRow = typeof agents.$inferSelect;
export type ListingRow = typeof listings.$inferSelect;
export type DailyTotal = typeof dailyTotals.$inferSelect;

/** No list or feed shows these, and each column that is read costs time in every row. */
const UNSHOWN = [
  "problem",
  "firstListedAt",
  "probeable",
  "sampled",
  "attemptedAt",
  "waitedMs",
  "waitedAsChanged",
  "driftedAt",
  "failuresInARow",
  "backedOff",
  "probeMs",
  "verdictDigest",
] as const;
type Shown<Row> = Omit<Row, (typeof UNSHOWN)[number]>;
export type ShownRow = Shown<EndpointRow>;

const COLUMNS = getTableColumns(endpoints);
export const SHOWN = Object.fromEntries(
  Object.entries(COLUMNS).filter(([name]) => !UNSHOWN.some((unshown) => unshown === name)),
) as Shown<typeof COLUMNS>;

/** Holds for the endpoints with these ids, or without any for all. */
export function isAmong(ids?: string[], column: PgColumn = endpoints.id): SQL | undefined {
  return ids && sql`${column} = any(${sql.param(ids)})`;
}

export function listedEndpoints({ orm }: Queries, ids?: string[]): AsyncGenerator<ShownRow> {
  const read = (after: string): Promise<ShownRow[]> =>
    orm
      .select(SHOWN)
      .from(endpoints)
      .where(and(gt(endpoints.id, after), isNull(endpoints.leftAt), isAmong(ids)))
      .orderBy(endpoints.id)
      // Small, since reading a page holds up the probes that this process is timing.
      .limit(250);
  return readAhead(inPages(read, (row) => row.id));
}

/** Hosts that have a card, and still have an endpoint in the index. */
export const IS_LISTED_AGENT = sql`(select size > 0 from hosts where hosts.name = agents.host)`;

export async function* listedAgents({ orm }: Queries): AsyncGenerator<AgentRow> {
  const read = (after: string): Promise<AgentRow[]> =>
    orm
      .select()
      .from(agents)
      .where(and(gt(agents.host, after), IS_LISTED_AGENT))
      .orderBy(agents.host)
      .limit(1000);
  for await (const rows of inPages(read, (row) => row.host)) yield* rows;
}

/** All that is held about one endpoint. */
export interface Dossier {
  row: EndpointRow;
  listings: ListingRow[];
  days: DailyTotal[];
  /** The newest first. */
  versions: ToolVersion[];
  /** When an opt-out, since lifted, deleted its earlier history. */
  erasedAt: Date | null;
  note: OperatorNote | null;
  serverCard: Pick<typeof serverCards.$inferSelect, "checkedAt" | "report"> | null;
  /** Null until its first round. */
  measured: Measured | null;
}

export function grouped<Row extends { endpointId: string }>(rows: Row[]): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) groups.get(row.endpointId)?.push(row) ?? groups.set(row.endpointId, [row]);
  return groups;
}

/** By endpoint. A plain list of URLs makes no listing. The endpoints of one listing share one copy of it. */
export async function listingsOf({ orm }: Queries, ids: string[]): Promise<Map<string, ListingRow[]>> {
  const isAsked = sql`endpoint_id = any(${sql.param(ids)})`;
  const links = orm
    .select({ name: listedUrls.name, ids: sql<string[]>`array_agg(endpoint_id)`.as("ids") })
    .from(listedUrls)
    .where(isAsked)
    .groupBy(listedUrls.name)
    .as("links");
  const found = await orm
    .select({ ids: links.ids, listing: listings })
    .from(links)
    .innerJoin(listings, eq(listings.name, links.name))
    .where(eq(listings.isBareUrl, false))
    .orderBy(sql`${listings.name} collate "C"`);
  const rows = found.flatMap(({ ids, listing }) => ids.map((endpointId) => ({ endpointId, listing })));
  return new Map([...grouped(rows)].map(([id, own]) => [id, own.map(({ listing }) => listing)]));
}

export function dossiers(db: Database, ids: string[]): Promise<Dossier[]> {
  return db.snapshot((tx) => readDossiers(tx, ids));
}

async function readDossiers(tx: Queries, ids: string[]): Promise<Dossier[]> {
  const { orm } = tx;
  const rows = await orm.select().from(endpoints).where(inArray(endpoints.id, ids));
  const stored = await orm.select().from(records).where(inArray(records.endpointId, ids));
  const days = grouped(
    await orm.select().from(dailyTotals).where(inArray(dailyTotals.endpointId, ids)).orderBy(dailyTotals.day),
  );
  const versions = grouped(await versionsOf(tx, ids));
  const claims = await listingsOf(tx, ids);
  const { endpointId, checkedAt, report } = serverCards;
  const audits = grouped(
    await orm.select({ endpointId, checkedAt, report }).from(serverCards).where(inArray(endpointId, ids)),
  );
  const texts = await loadTexts(
    tx,
    stored.flatMap(({ record }) => keysOf(record)),
  );
  const erasures = await historyErasedAt(
    tx,
    rows.flatMap(({ id, host }) => [id, host]),
  );
  const notes = grouped(await notesOn(tx, ids));
  const recordOf = new Map(stored.map(({ endpointId, record }) => [endpointId, record]));
  return rows.map((row) => {
    const record = recordOf.get(row.id);
    return {
      row,
      listings: claims.get(row.id) ?? [],
      days: days.get(row.id) ?? [],
      versions: versions.get(row.id) ?? [],
      erasedAt: erasures.get(row.id) ?? erasures.get(row.host) ?? null,
      note: notes.get(row.id)?.[0] ?? null,
      serverCard: audits.get(row.id)?.[0] ?? null,
      measured: record ? measuredOf(record, texts) : null,
    };
  });
}

const DOSSIERS_AT_ONCE = 100;
const TEXT_BYTES_AT_ONCE = 8_000_000;

/** These endpoints, in batches of bounded size. */
export async function* dossierBatches(db: Database, ids: string[]): AsyncGenerator<Dossier[]> {
  for (const some of inSlices(ids, DOSSIERS_AT_ONCE)) {
    const { rows } = await db.orm.execute<{ id: string; bytes: number }>(sql`
      select id, (select coalesce(sum(bytes), 0)::float8 from text_uses where owner = id) as bytes
      from unnest(${sql.param(some)}::text[]) as given (id)`);
    for (const batch of withinBytes(rows, TEXT_BYTES_AT_ONCE))
      yield await dossiers(
        db,
        batch.map(({ id }) => id),
      );
  }
}
