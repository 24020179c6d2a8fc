import { integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { bytes } from "../db/schema.ts";

/** The data set that servers hand out. It is kept here so that all of them give the same bytes. */
export const snapshots = pgTable("snapshots", {
  id: uuid().primaryKey().defaultRandom(),
  /** JSON. Null while its files are being written. */
  manifest: text(),
});

export const snapshotChunks = pgTable(
  "snapshot_chunks",
  {
    snapshotId: uuid()
      .notNull()
      .references(() => snapshots.id, { onDelete: "cascade" }),
    file: text().notNull(),
    position: integer().notNull(),
    bytes: bytes().notNull(),
  },
  (table) => [primaryKey({ columns: [table.snapshotId, table.file, table.position] })],
);
