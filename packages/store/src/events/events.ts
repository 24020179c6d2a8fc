import type { JsonObject } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import {
  abridge,
  allCapabilities,
  type Capability,
  type EventDraft,
  type EventKind,
  editKey,
  type Severity,
} from "@mcp-trust/judge";
import {
  and,
  arrayOverlaps,
  asc,
  desc,
  eq,
  getTableColumns,
  gt,
  gte,
  inArray,
  lt,
  lte,
  or,
  type SQL,
  sql,
} from "drizzle-orm";
import { getDomain } from "tldts";
import type { Queries } from "../db/database.ts";
import { events } from "../db/schema.ts";
import { sealEvents } from "../log/seal-events.ts";
import { BRIEF_FACTS_BYTES, keptFacts } from "./published.ts";

/** What an event is about: an endpoint, or a host's agent card. */
export interface EventSubject {
  owner: string;
  host: string;
  url: string | null;
  names: string[];
  otherOwner?: string;
  otherHost?: string;
}

export function agentOwner(host: string): string {
  return `a2a:${host}`;
}

/** The same edit by one operator. Tenants of a hosting domain are separate operators. */
function groupKeyOf({ kind, sentence, changes }: EventDraft, host: string): string {
  const operator = getDomain(host, { allowPrivateDomains: true }) ?? host;
  return sha256(JSON.stringify([operator, kind, changes.length > 0 ? editKey(changes) : sentence])).slice(
    0,
    16,
  );
}

/** Stores and logs them. Only inside `Database.write`, whose lock makes the ids grow in commit order. */
export async function insertEvents(tx: Queries, subject: EventSubject, drafts: EventDraft[]): Promise<void> {
  for (const draft of drafts) {
    const { changes, cut } = abridge(draft.changes);
    const allChanges = cut ? draft.changes : null;
    const inserted = tx.orm.insert(events).values({
      ...subject,
      ...draft,
      at: sql`statement_timestamp()`,
      capabilities: allCapabilities(draft.changes),
      groupKey: groupKeyOf(draft, subject.host),
      changes,
      allChanges,
      isAbridged: cut,
      diffBytes: draft.changes.length === 0 ? 0 : Buffer.byteLength(JSON.stringify([changes, allChanges])),
    });
    await sealEvents(tx, await inserted.returning());
  }
}

export type StoredEvent = typeof events.$inferSelect;

/** Each list that is given must match, by any of its values. */
export interface EventFilter {
  kinds?: readonly EventKind[];
  severities?: readonly Severity[];
  capabilities?: Capability[];
  hosts?: string[];
  names?: string[];
  endpointIds?: string[];
  after?: number;
  upTo?: number;
  since?: Date;
  /** Not included. */
  until?: Date;
}

export function matching({
  kinds,
  severities,
  capabilities,
  hosts,
  names,
  endpointIds,
  after,
  upTo,
  since,
  until,
}: EventFilter): SQL | undefined {
  return and(
    kinds && inArray(events.kind, kinds),
    severities && inArray(events.severity, severities),
    capabilities && arrayOverlaps(events.capabilities, capabilities),
    hosts && or(inArray(events.host, hosts), inArray(events.otherHost, hosts)),
    names && arrayOverlaps(events.names, names),
    endpointIds && or(inArray(events.owner, endpointIds), inArray(events.otherOwner, endpointIds)),
    after === undefined ? undefined : gt(events.id, after),
    upTo === undefined ? undefined : lte(events.id, upTo),
    since && gte(events.at, since),
    until && lt(events.at, until),
  );
}

export async function eventIds(
  { orm }: Queries,
  filter: EventFilter,
  order: "oldest" | "newest",
  limit: number,
): Promise<number[]> {
  const query = orm.select({ id: events.id }).from(events).where(matching(filter));
  const rows = await query.orderBy(order === "oldest" ? asc(events.id) : desc(events.id)).limit(limit);
  return rows.map(({ id }) => id);
}

const BATCH = 50;

export const HAS_LONG_FACTS = `octet_length(facts) > ${BRIEF_FACTS_BYTES}`;

/** For one event at a time, since its lists can take megabytes. */
export async function briefFacts({ orm }: Queries, id: number): Promise<JsonObject> {
  const [row] = await orm.select({ facts: events.facts }).from(events).where(eq(events.id, id));
  return keptFacts(row?.facts ?? {});
}

/** The events with these ids, in that order, with their diffs abridged and their long lists cut. */
export async function* eventsById(db: Queries, ids: number[]): AsyncGenerator<StoredEvent> {
  const columns = {
    ...getTableColumns(events),
    allChanges: sql<null>`null`,
    facts: sql<string | null>`case when not ${sql.raw(HAS_LONG_FACTS)} then facts end`,
  };
  for (let at = 0; at < ids.length; at += BATCH) {
    const batch = ids.slice(at, at + BATCH);
    const rows = await db.orm.select(columns).from(events).where(inArray(events.id, batch));
    for (const row of rows.sort((a, b) => batch.indexOf(a.id) - batch.indexOf(b.id)))
      yield { ...row, facts: row.facts === null ? await briefFacts(db, row.id) : JSON.parse(row.facts) };
  }
}

export async function wholeEvent({ orm }: Queries, id: number): Promise<StoredEvent | null> {
  return (await orm.select().from(events).where(eq(events.id, id)))[0] ?? null;
}
