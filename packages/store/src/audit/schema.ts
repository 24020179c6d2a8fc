import { sql } from "drizzle-orm";
import { boolean, index, pgTable, text, timestamp } from "drizzle-orm/pg-core";
import { endpoints } from "../db/schema.ts";

/** What OSV last said of a package version, as JSON. The key is a hash, so that no name is held. */
export const packageAdvisories = pgTable("package_advisories", {
  key: text().primaryKey(),
  answer: text().notNull(),
  checkedAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
});

/** The findings about an endpoint's listings, as JSON. Each round copies them into its verdict. */
export const listingFindings = pgTable(
  "listing_findings",
  {
    endpointId: text()
      .primaryKey()
      .references(() => endpoints.id, { onDelete: "cascade" }),
    findings: text().notNull(),
    /** False until the stored verdict is known to hold them too. */
    settled: boolean().notNull(),
  },
  (table) => [index().on(table.endpointId).where(sql`not settled`)],
);
