import { sql } from "drizzle-orm";
import { bigint, boolean, index, pgTable, primaryKey, smallint, text, timestamp } from "drizzle-orm/pg-core";
import { bytes, endpoints, hosts } from "../db/schema.ts";

/** Only ever added to. An entry names nobody, so it outlives an opt-out. */
export const logEntries = pgTable("log_entries", {
  position: bigint({ mode: "number" }).primaryKey(),
  entry: bytes().notNull(),
});

/** The hashes in the tiles of level 1 and above. Those of level 0 are computed from the entries. */
export const logHashes = pgTable(
  "log_hashes",
  {
    level: smallint().notNull(),
    position: bigint({ mode: "number" }).notNull(),
    hash: bytes().notNull(),
  },
  (table) => [primaryKey({ columns: [table.level, table.position] })],
);

export const SIGHT_KINDS = ["tools", "agent_card", "server_card"] as const;

/** When an endpoint first showed a tool list or a Server Card, or a host an agent card. */
export const firstSights = pgTable(
  "first_sights",
  {
    /** As in `text_uses`. */
    owner: text().notNull(),
    kind: text().$type<(typeof SIGHT_KINDS)[number]>().notNull(),
    digest: text().notNull(),
    at: timestamp({ withTimezone: true }).notNull(),
    host: text()
      .notNull()
      .references(() => hosts.name, { onDelete: "cascade" }),
    endpointId: text().references(() => endpoints.id, { onDelete: "cascade" }),
    url: text().notNull(),
    // Its seal. A row from before the log has none until the next checkpoint.
    entry: bigint({ mode: "number" }),
    salt: text(),
    late: boolean().notNull().default(false),
  },
  (table) => [
    primaryKey({ columns: [table.owner, table.kind, table.digest] }),
    index().on(table.entry),
    index().on(table.host),
    index().on(table.endpointId).where(sql`endpoint_id is not null`),
  ],
);
