import { index, integer, pgTable, primaryKey, text, timestamp } from "drizzle-orm/pg-core";
import { endpoints } from "../db/schema.ts";

/**
 * Each run of rounds in which an endpoint showed one whole tool list. Events cannot stand in for
 * these: a server that alternates, or has unstable tools, changes its list without one.
 */
export const toolVersions = pgTable(
  "tool_versions",
  {
    endpointId: text()
      .notNull()
      .references(() => endpoints.id, { onDelete: "cascade" }),
    /** Counts up within an endpoint, whatever the clock does. */
    number: integer().notNull(),
    hash: text().notNull(),
    // These three are null for a list that was dropped before this table existed.
    digest: text(),
    toolCount: integer(),
    bytes: integer(),
    firstSeenAt: timestamp({ withTimezone: true }).notNull(),
    lastSeenAt: timestamp({ withTimezone: true }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.endpointId, table.number] }), index().on(table.hash)],
);
