import { sql } from "drizzle-orm";
import { boolean, customType, index, pgTable, text } from "drizzle-orm/pg-core";
import { endpoints } from "../db/schema.ts";

const words = customType<{ data: string }>({ dataType: () => "tsvector" });

/** The words that have an index: all of them, and those of the weights in which a match ranks highest. */
export const INDEXED_WORDS = {
  all: "(listing_words || tool_words)",
  purpose: "ts_filter(listing_words, '{a,b}')",
  name: "ts_filter(listing_words, '{a}')",
  whole_name: "ts_filter(listing_words, '{d}')",
};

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
  () =>
    Object.entries(INDEXED_WORDS).map(([part, words]) =>
      index(`search_entries_${part === "all" ? "words" : part}_index`)
        .using("gin", sql.raw(words))
        // Every search reads the whole pending list, so it is kept short.
        .with({ gin_pending_list_limit: 256 }),
    ),
);
