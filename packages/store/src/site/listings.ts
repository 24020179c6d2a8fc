import { and, eq, gt, ne, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { listings } from "../db/schema.ts";
import { type TitledRow, titledRows } from "./browse.ts";
import type { ListingRow } from "./reading.ts";

export interface ListingWithRows extends ListingRow {
  /** The endpoints that it lists, each once. */
  rows: TitledRow[];
}

export interface ListingFilter {
  names?: string[];
  after?: string;
  /** Part of the name, in any case. */
  search?: string;
  version?: string;
  changedSince?: Date;
  includeDeleted: boolean;
}

/** In the order of their names. */
export async function findListings(
  db: Queries,
  filter: ListingFilter,
  limit: number,
): Promise<ListingWithRows[]> {
  const { names, after, search, version, changedSince, includeDeleted } = filter;
  // An entry may hold escapes that Postgres cannot parse, so its version is first matched as text.
  const versionText = `"version":${JSON.stringify(version)}`;
  const found = await db.orm
    .select()
    .from(listings)
    .where(
      and(
        eq(listings.isBareUrl, false),
        names && sql`name = any(${sql.param(names)})`,
        after === undefined ? undefined : gt(listings.name, after),
        search === undefined ? undefined : sql`strpos(lower(name), lower(${search})) > 0`,
        version === undefined ? undefined : sql`strpos(entry, ${versionText}) > 0`,
        changedSince && gt(listings.importedAt, changedSince),
        includeDeleted ? undefined : ne(listings.status, "deleted"),
      ),
    )
    .orderBy(listings.name)
    .limit(limit);
  const ids = found.flatMap(({ entry }) => entry.endpointIds);
  const byId = new Map((await titledRows(db, ids)).map((row) => [row.id, row]));
  return found.map((listing) => ({
    ...listing,
    rows: [...new Set(listing.entry.endpointIds)].flatMap((id) => byId.get(id) ?? []),
  }));
}
