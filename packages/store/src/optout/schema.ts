import { boolean, index, integer, jsonb, pgTable, text, timestamp, uuid } from "drizzle-orm/pg-core";
import { endpoints } from "../db/schema.ts";

const time = () => timestamp({ withTimezone: true });

/** The rows of `opt_outs` that can still be undone: their data is in the archive. */
export const suspendedHosts = pgTable("opt_out_suspensions", {
  host: text().primaryKey(),
});

/** Single endpoints that are kept out, on hosts that stay in. */
export const optedOutUrls = pgTable(
  "opt_out_urls",
  {
    endpointId: text().primaryKey(),
    host: text().notNull(),
    url: text().notNull(),
    isSuspended: boolean().notNull(),
  },
  (table) => [index().on(table.host)],
);

/** Rows taken out of the live tables. Each returns once none of its hosts and endpoints is kept out. */
export const archive = pgTable("opt_out_archive", {
  tableName: text().notNull(),
  hosts: text().array().notNull(),
  endpointIds: text().array().notNull(),
  /** As JSON, so that it still loads after its table has changed. */
  content: text().notNull(),
});

export const erasures = pgTable("opt_out_erasures", {
  /** The digest of a host or of one endpoint's id: this row outlives the opt-out. */
  subject: text().primaryKey(),
  at: time().notNull().defaultNow(),
});

export interface NamedUrl {
  id: string;
  url: string;
}

/** What a request takes out if nobody proves it. The last four take out nothing, each for its reason. */
export type Reach = "host" | "urls" | "unlisted" | "shared" | "over_cap" | "form";
export type RequestEnding = "proven" | "erased" | "withdrawn" | "rejected" | "relisted" | "expired";

export const requests = pgTable(
  "opt_out_requests",
  {
    id: uuid().primaryKey().defaultRandom(),
    /** To leave, to come back, to put a note on a report, or to have the back-off lifted. */
    direction: text().$type<"out" | "in" | "note" | "retry">().notNull(),
    host: text().notNull(),
    urls: jsonb().$type<NamedUrl[]>().notNull(),
    reach: text().$type<Reach>().notNull(),
    status: text().$type<"waiting" | "suspended" | RequestEnding>().notNull(),
    /** Forgotten once the request is closed and the sender has been told. */
    sender: text(),
    /** The secret in the link to the request's page. One sender's open requests share it. */
    pageKey: text().notNull(),
    token: text().notNull(),
    /** Where the file with the token is looked for. */
    origin: text().notNull(),
    receivedAt: time().notNull(),
    /** When it is suspended, erased or expired, whichever comes next. */
    dueAt: time().notNull(),
    suspendedAt: time(),
    /** How much of the daily cap its suspension took. */
    cost: integer().notNull().default(0),
    lookAt: time().notNull(),
    lookedAt: time(),
    /** What that look got in place of the token. Null while it runs. */
    lookResult: text(),
    /** The words to put on a report. Empty to take a note down. */
    note: text(),
    /** Somebody asked for the next look on the request's page. */
    isLookAsked: boolean().notNull().default(false),
    isAdminTold: boolean().notNull().default(false),
  },
  (table) => [index().on(table.host), index().on(table.pageKey), index().on(table.status, table.dueAt)],
);

/** What whoever controls an endpoint's host has to say on its report. */
export const operatorNotes = pgTable("operator_notes", {
  endpointId: text()
    .primaryKey()
    .references(() => endpoints.id, { onDelete: "cascade" }),
  text: text().notNull(),
  provenAt: time().notNull(),
});

/** One digest for each mail that has been handled. */
export const seenMails = pgTable("opt_out_seen_mails", {
  digest: text().primaryKey(),
});

/** Mail to send. A sent one stays for a day, without its text, to count against the limits. */
export const outbox = pgTable("opt_out_outbox", {
  id: uuid().primaryKey().defaultRandom(),
  kind: text().$type<"receipt" | "question" | "notice" | "digest" | "alert" | "complaint">().notNull(),
  recipient: text().notNull(),
  subject: text().notNull(),
  body: text(),
  inReplyTo: text(),
  queuedAt: time().notNull(),
  /** Null once it is sent or refused. */
  tryAt: time(),
});
