import { sha256 } from "@mcp-trust/drift";
import { abridge, type EventDraft, type EventKind, editKey, type Severity } from "@mcp-trust/judge";
import {
  and,
  arrayOverlaps,
  asc,
  desc,
  eq,
  getTableColumns,
  gt,
  inArray,
  lte,
  type SQL,
  sql,
} from "drizzle-orm";
import { getDomain } from "tldts";
import type { Queries } from "./database.ts";
import { events } from "./schema.ts";

/** What an event is about: an endpoint, or a host's agent card. */
export interface Subject {
  owner: string;
  host: string;
  url: string | null;
  names: string[];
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

/** Only inside `Database.write`, whose lock makes the ids grow in commit order. */
export async function insertEvents({ orm }: Queries, subject: Subject, drafts: EventDraft[]): Promise<void> {
  for (const draft of drafts) {
    const { changes, cut } = abridge(draft.changes);
    const allChanges = cut ? draft.changes : null;
    await orm.insert(events).values({
      ...subject,
      ...draft,
      at: sql`statement_timestamp()`,
      groupKey: groupKeyOf(draft, subject.host),
      changes,
      allChanges,
      isAbridged: cut,
      diffBytes: draft.changes.length === 0 ? 0 : Buffer.byteLength(JSON.stringify([changes, allChanges])),
    });
  }
}

export type StoredEvent = typeof events.$inferSelect;

/** Each list that is given must match, by any of its values. */
export interface EventFilter {
  kinds?: readonly EventKind[];
  severities?: readonly Severity[];
  hosts?: string[];
  names?: string[];
  endpointIds?: string[];
  after?: number;
  upTo?: number;
}

function matching({
  kinds,
  severities,
  hosts,
  names,
  endpointIds,
  after,
  upTo,
}: EventFilter): SQL | undefined {
  return and(
    kinds && inArray(events.kind, kinds),
    severities && inArray(events.severity, severities),
    hosts && inArray(events.host, hosts),
    names && arrayOverlaps(events.names, names),
    endpointIds && inArray(events.owner, endpointIds),
    after === undefined ? undefined : gt(events.id, after),
    upTo === undefined ? undefined : lte(events.id, upTo),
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

/** The events with these ids, in that order, without their unabridged diffs. */
export async function* eventsById({ orm }: Queries, ids: number[]): AsyncGenerator<StoredEvent> {
  const columns = { ...getTableColumns(events), allChanges: sql<null>`null` };
  for (let at = 0; at < ids.length; at += BATCH) {
    const batch = ids.slice(at, at + BATCH);
    const rows = await orm.select(columns).from(events).where(inArray(events.id, batch));
    yield* rows.sort((a, b) => batch.indexOf(a.id) - batch.indexOf(b.id));
  }
}

export async function wholeEvent({ orm }: Queries, id: number): Promise<StoredEvent | null> {
  return (await orm.select().from(events).where(eq(events.id, id)))[0] ?? null;
}
