import { index, integer, pgTable, text, timestamp } from "drizzle-orm/pg-core";

const time = () => timestamp({ withTimezone: true }).notNull();

/** For URLs that the registry does not list. The key is the URL's SHA-256, and the pin holds hashes alone. */
export const preflightPins = pgTable(
  "preflight_pins",
  { key: text().primaryKey(), pin: text().notNull(), seenAt: time() },
  (table) => [index().on(table.seenAt)],
);

/** Counts that end at a time. Callers and hosts are named by hash, and a row goes soon after it has ended. */
export const preflightCounts = pgTable("preflight_counts", {
  key: text().primaryKey(),
  count: integer().notNull(),
  endsAt: time(),
});
