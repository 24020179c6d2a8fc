import type { DiscoveryReport } from "@mcp-trust/card";
import type { JsonObject, Transport } from "@mcp-trust/core";
import type {
  Capability,
  Change,
  EventKind,
  Flag,
  FlagKind,
  Grade,
  ServerCardStatus,
  Severity,
  State,
} from "@mcp-trust/judge";
import { readRecord } from "@mcp-trust/judge/record";
import type { EventSeal } from "@mcp-trust/log";
import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  customType,
  date,
  index,
  integer,
  pgTable,
  primaryKey,
  real,
  smallint,
  text,
  timestamp,
  uuid,
} from "drizzle-orm/pg-core";

/** JSON kept as text: `jsonb` refuses the NULs and lone surrogates that servers send. */
function jsonText<Value>(read: (stored: string) => Value = JSON.parse) {
  return customType<{ data: Value; driverData: string }>({
    dataType: () => "text",
    toDriver: (value) => JSON.stringify(value),
    fromDriver: read,
  })();
}

export const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });
const time = () => timestamp({ withTimezone: true });
const NEVER = sql`'epoch'`;

/** From this many endpoints, a host's spacing can decide how long a round takes. */
export const LARGE_HOST = 20;

/** An endpoint has changed lately until it has been probed this long after its last change. */
export const LATELY_DAYS = 7;
export const HAS_CHANGED_LATELY = `attempted_at - drifted_at < interval '${LATELY_DAYS} days'`;

/** What is due on a host, or on all the hosts of an operator, so that choosing work never walks a large one. */
const dueWork = () => ({
  /** Set while it has an endpoint that was never probed. */
  newSince: time(),
  // The oldest attempt among the others.
  oldestAttempt: time(),
  oldestBackedOff: time(),
  /** Among those that changed lately, which `oldestAttempt` covers too. */
  oldestChanged: time(),
});

/** A host's name from its end, so that a domain and its subdomains are one range of an index. */
export const REVERSED_NAME = `left(reverse('.' || name), 300) collate "C"`;

export const hosts = pgTable(
  "hosts",
  {
    name: text().primaryKey(),
    /** Null from the migration that added it until a scheduler starts. */
    operator: text(),
    startedAt: time().notNull().default(NEVER),
    pausedUntil: time().notNull().default(NEVER),
    cardCheckedAt: time().notNull().default(NEVER),
    ...dueWork(),
    /** Its probeable endpoints, counted up to 1,000. */
    size: integer().notNull().default(0),
  },
  (table) => [
    index().on(table.operator, table.oldestAttempt),
    index("hosts_reversed_name_index").on(sql.raw(REVERSED_NAME)),
    index().on(table.operator, table.newSince).where(sql`new_since is not null`),
    index().on(table.operator, table.oldestBackedOff).where(sql`oldest_backed_off is not null`),
    index().on(table.operator, table.oldestChanged).where(sql`oldest_changed is not null`),
    index()
      .on(table.size)
      .where(sql.raw(`size >= ${LARGE_HOST}`)),
  ],
);

/** A registrable domain. Its hosts share its turns and its limits. */
export const operators = pgTable(
  "operators",
  {
    name: text().primaryKey(),
    pausedUntil: time().notNull().default(NEVER),
    /** The last few hosts in a row that asked us to wait. */
    limitingHosts: text().array().notNull().default([]),
    /** When it last had a turn, if that left more of its work due. */
    queuedAt: time(),
    /** Whether that turn went to an endpoint that had never been probed. */
    lastWasNew: boolean().notNull().default(false),
    ...dueWork(),
  },
  (table) => [
    index().on(table.queuedAt).where(sql`queued_at is not null`),
    index().on(table.newSince).where(sql`queued_at is null and new_since is not null`),
    index().on(table.oldestAttempt).where(sql`queued_at is null`),
    index().on(table.oldestBackedOff).where(sql`queued_at is null and oldest_backed_off is not null`),
    index().on(table.oldestChanged).where(sql`oldest_changed is not null`),
    index("operators_queued_new_index")
      .on(table.queuedAt)
      .where(sql`queued_at is not null and new_since is not null`),
    index("operators_queued_attempt_index").on(table.oldestAttempt).where(sql`queued_at is not null`),
    index("operators_queued_backed_off_index")
      .on(table.oldestBackedOff)
      .where(sql`queued_at is not null and oldest_backed_off is not null`),
  ],
);

export const endpoints = pgTable(
  "endpoints",
  {
    id: text().primaryKey(),
    url: text().notNull(),
    host: text().notNull(),
    names: text().array().notNull().default([]),
    listedTransport: text().$type<Transport>().notNull().default("streamable_http"),
    /** Why the URL cannot be asked at all. */
    problem: text(),
    firstListedAt: time().notNull().defaultNow(),
    /** Set while no current listing names it. */
    leftAt: time(),
    probeable: boolean().notNull().default(false),
    /** One of the few that an index with no contact address probes. */
    sampled: boolean().notNull().default(false),
    attemptedAt: time().notNull().default(NEVER),
    /** The time between its last two attempts, and whether it spent that as one that had changed lately. */
    waitedMs: real(),
    waitedAsChanged: boolean().notNull().default(false),
    /** When a probe last found a change that makes another likely. */
    driftedAt: time(),
    failuresInARow: integer().notNull().default(0),
    backedOff: boolean().notNull().default(false),
    state: text().$type<State>().notNull().default("pending"),
    score: smallint(),
    grade: text().$type<Grade>(),
    flags: text().array().$type<FlagKind[]>().notNull().default([]),
    toolsHash: text(),
    toolCount: integer(),
    transport: text().$type<Transport>(),
    protocolVersion: text(),
    checkedAt: time(),
    gradedAt: time(),
    /** How much longer than usual its grade lasts, because rounds took days when it was given. */
    graceDays: smallint().notNull().default(0),
    /** How long its last probe held a slot. */
    probeMs: integer(),
    /** Null until an audit could tell. */
    serverCard: text().$type<ServerCardStatus>(),
    /** What its tools can do. Null until a probe has read some. */
    capabilities: text().array().$type<Capability[]>(),
    /** When its listings or `verdictDigest` last changed. */
    changedAt: time().notNull().defaultNow(),
    /** Of what the last round found, less its times. */
    verdictDigest: text(),
  },
  (table) => [
    index().on(table.host, table.probeable, table.backedOff, table.attemptedAt),
    index()
      .on(table.host, table.attemptedAt)
      .where(sql.raw(`probeable and not backed_off and ${HAS_CHANGED_LATELY}`)),
    index().on(table.attemptedAt).where(sql`sampled`),
    index().on(table.toolsHash).where(sql`left_at is null`),
    index().on(table.changedAt).where(sql`left_at is not null`),
  ],
);

const ofEndpoint = () =>
  text()
    .notNull()
    .references(() => endpoints.id, { onDelete: "cascade" });

export interface StoredEntry {
  server: JsonObject;
  official: JsonObject;
  /** One for each of `server.remotes`. */
  endpointIds: string[];
}

/** The current version of each registry name that has a remote in the index. */
export const listings = pgTable(
  "listings",
  {
    name: text().primaryKey(),
    status: text().$type<"active" | "deprecated" | "deleted">().notNull(),
    isBareUrl: boolean().notNull(),
    digest: text().notNull(),
    entry: jsonText<StoredEntry>().notNull(),
    importedAt: time().notNull().defaultNow(),
    /** Set while the registry leaves the name out and we hold its removal. */
    absentSince: time(),
  },
  (table) => [index().on(table.absentSince).where(sql`absent_since is not null`)],
);

/** The pages that an unfinished walk of the whole registry has read. */
export const walkedPages = pgTable("walked_pages", {
  id: bigint({ mode: "number" }).primaryKey().generatedByDefaultAsIdentity(),
  at: time().notNull().defaultNow(),
  page: jsonText<{ cursor: string | null; names: string[]; settled: string[] }>().notNull(),
});

export const listedUrls = pgTable(
  "listed_urls",
  {
    name: text()
      .notNull()
      .references(() => listings.name, { onDelete: "cascade" }),
    endpointId: ofEndpoint(),
    transport: text().$type<Transport>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.name, table.endpointId] }), index().on(table.endpointId)],
);

/** One row for each probe that may be in flight. Rows are reused, never deleted. */
export const slots = pgTable("slots", {
  slot: integer().primaryKey(),
  token: uuid(),
  host: text(),
  claimedAt: time().notNull(),
  expiresAt: time().notNull(),
});

export const records = pgTable("records", {
  endpointId: ofEndpoint().primaryKey(),
  record: jsonText(readRecord).notNull(),
});

/** The last audit of an endpoint that has a Server Card or a catalog. */
export const serverCards = pgTable("server_cards", {
  endpointId: ofEndpoint().primaryKey(),
  checkedAt: time().notNull(),
  /** With any secret masked. */
  card: jsonText<JsonObject>(),
  report: jsonText<DiscoveryReport>().notNull(),
  /** The ids of rules, for the census. */
  failed: text().array().notNull(),
  passed: text().array().notNull(),
});

export const dailyTotals = pgTable(
  "daily_totals",
  {
    endpointId: ofEndpoint(),
    day: date().notNull(),
    successes: integer().notNull(),
    failures: integer().notNull(),
    unknown: integer().notNull(),
    latencyMsSum: integer().notNull(),
    score: smallint(),
  },
  (table) => [primaryKey({ columns: [table.endpointId, table.day] })],
);

/** Tool definitions, lists, instructions and cards, each once, under its digest. */
export const texts = pgTable("texts", {
  key: text().primaryKey(),
  body: text().notNull(),
});

/** Who has shown which text. An owner is an endpoint's id, or `a2a:` and a host. */
export const textUses = pgTable(
  "text_uses",
  {
    owner: text().notNull(),
    key: text().notNull(),
    bytes: integer().notNull(),
    usedAt: time().notNull(),
  },
  (table) => [primaryKey({ columns: [table.owner, table.key] }), index().on(table.key)],
);

export const agents = pgTable("agents", {
  host: text()
    .primaryKey()
    .references(() => hosts.name, { onDelete: "cascade" }),
  cardUrl: text().notNull(),
  name: text().notNull(),
  digest: text().notNull(),
  flags: jsonText<Flag[]>().notNull(),
  /** When the card was last read. */
  checkedAt: time().notNull(),
  /** The first try since then, while none has given a card or shown it to be gone. */
  unreadableSince: time(),
});

export const events = pgTable(
  "events",
  {
    id: bigint({ mode: "number" }).primaryKey().generatedByDefaultAsIdentity(),
    at: time().notNull(),
    kind: text().$type<EventKind>().notNull(),
    severity: text().$type<Severity>().notNull(),
    owner: text().notNull(),
    host: text().notNull(),
    /** Where a name pointed before. That host's opt-out removes the event too. */
    otherOwner: text(),
    otherHost: text(),
    url: text(),
    names: text().array().notNull(),
    /** What the change newly lets a caller do. Null for an event that was stored without it. */
    capabilities: text().array().$type<Capability[]>(),
    groupKey: text().notNull(),
    sentence: jsonText<string>().notNull(),
    facts: jsonText<JsonObject>().notNull(),
    /** Null once dropped to keep the owner's history within its limit. */
    changes: jsonText<Change[]>(),
    /** Set only when `changes` is an abridgement. */
    allChanges: jsonText<Change[]>(),
    isAbridged: boolean().notNull(),
    diffBytes: integer().notNull(),
    /** Null for an event from before the log, until the next checkpoint. */
    seal: jsonText<EventSeal>(),
    /** The time that it was logged with, if our clock was then ahead and `at` has been corrected. */
    correctedFrom: time(),
  },
  (table) => [
    index().on(table.at),
    index().on(table.kind, table.id),
    index().on(table.severity, table.id),
    index().on(table.owner, table.id),
    index().on(table.host, table.id),
    index().on(table.groupKey, table.at, table.id),
    index().on(table.otherOwner).where(sql`other_owner is not null`),
    index().using("gin", table.names),
    index().using("gin", table.capabilities),
    index().on(table.otherHost).where(sql`other_host is not null`),
    index().on(table.id).where(sql`seal is null`),
  ],
);

export const optOuts = pgTable("opt_outs", {
  host: text().primaryKey(),
  addedAt: time().notNull().defaultNow(),
});

/** Small values that belong to the whole index. */
export const indexState = pgTable("index_state", {
  key: text().primaryKey(),
  value: jsonText<unknown>().notNull(),
});

/** A worker's spell without a network. */
export const outages = pgTable("outages", {
  worker: text().primaryKey(),
  since: time().notNull(),
  seenAt: time().notNull(),
  endedAt: time(),
  cause: text().notNull(),
});

/** A name that points to another URL, until that URL's tools are known and the event can be written. */
export const moves = pgTable(
  "moves",
  {
    name: text().notNull(),
    fromId: ofEndpoint(),
    toId: ofEndpoint(),
    at: time().notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.toId, table.fromId, table.name] }), index().on(table.fromId)],
);

export const waivers = pgTable(
  "waivers",
  {
    toolHash: text().notNull(),
    kind: text().$type<FlagKind>().notNull(),
    reason: text().notNull(),
    addedAt: time().notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.toolHash, table.kind] })],
);

/** Public documents that several endpoints may name, kept for a day. */
export const documents = pgTable(
  "documents",
  {
    urlDigest: text().primaryKey(),
    host: text().notNull(),
    fetchedFor: ofEndpoint(),
    fetchedAt: time().notNull(),
    /** Null for a 404. */
    body: jsonText<JsonObject>(),
  },
  (table) => [index().on(table.fetchedFor), index().on(table.fetchedAt)],
);
