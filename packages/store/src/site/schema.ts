import { sql } from "drizzle-orm";
import { boolean, customType, index, pgTable, text } from "drizzle-orm/pg-core";
import { endpoints } from "../db/schema.ts";

const words = customType<{ data: string }>({ dataType: () => "tsvector" });

/** What an endpoint is found by. It changes with a listing or a tool list, and not with each probe. */
export const searchEntries = pgTable(
  "search_entries",
  {
    endpointId: text()
      .primaryKey()
      .references(() => endpoints.id, { onDelete: "cascade" }),
    /** The title that the first of its names claims. */
    title: text(),
    listingWords: words().notNull().default(""),
    toolWords: words().notNull().default(""),
    /** These two are quoted to show why it matched. */
    description: text().notNull().default(""),
    toolNames: text().array().notNull().default([]),
    /** Set on an entry that an earlier version made, until it is made again. */
    isStale: boolean().notNull().default(true),
  },
  () => [
    // Every search reads the whole pending list, so it is kept short.
    index("search_entries_words_index")
      .using("gin", sql`(listing_words || tool_words)`)
      .with({ gin_pending_list_limit: 256 }),
  ],
);
