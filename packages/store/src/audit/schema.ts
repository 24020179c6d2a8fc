import { sql } from "drizzle-orm";
import { boolean, index, pgTable, primaryKey, text, timestamp, uuid } from "drizzle-orm/pg-core";
import { endpoints, listings } from "../db/schema.ts";

/** What OSV last said of a package version, as JSON. The key is a hash, so that no name is held. */
export const packageAdvisories = pgTable(
  "package_advisories",
  {
    key: text().primaryKey(),
    /** `null` when OSV has not been asked yet, refused the query, or answered too long ago. */
    answer: text().notNull(),
    checkedAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [
    index().on(table.checkedAt),
    index("package_advisories_answered_index").on(table.checkedAt).where(sql`answer <> 'null'`),
  ],
);

/** Which listings declare which package, so that a changed answer finds the endpoints that it concerns. */
export const listedPackages = pgTable(
  "listed_packages",
  {
    name: text()
      .notNull()
      .references(() => listings.name, { onDelete: "cascade" }),
    key: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.name, table.key] }), index().on(table.key)],
);

/** The endpoints whose listing findings must be made again. */
export const auditsDue = pgTable("audits_due", {
  endpointId: text()
    .primaryKey()
    .references(() => endpoints.id, { onDelete: "cascade" }),
  /** New with each request, so that an audit does not clear one that came while it ran. */
  token: uuid().notNull().defaultRandom(),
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
