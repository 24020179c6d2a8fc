import { UserError } from "@mcp-trust/core";
import { sql } from "drizzle-orm";
import { rebuildStaleEntries } from "../site/search-entries.ts";
import type { Database, Queries } from "./database.ts";
import { migrations } from "./migration-files.ts";
import { newEpoch } from "./state.ts";

async function schemaVersion({ orm }: Queries): Promise<number> {
  // to_regclass would answer from a cache, and miss the table that another process has just made.
  const tables = await orm.execute(
    sql`select from pg_tables where tablename = 'schema_version' and schemaname = current_schema()`,
  );
  if (tables.rows.length === 0) return 0;
  return Number((await orm.execute(sql`select version from schema_version`)).rows[0]?.version);
}

export async function isMigrated(db: Queries): Promise<boolean> {
  return (await schemaVersion(db)) === migrations().length;
}

export async function applyMigrations(tx: Queries, from: number, to: number): Promise<void> {
  for (const statement of migrations().slice(from, to).flat()) await tx.orm.execute(sql.raw(statement));
  await tx.orm.execute(sql`create table if not exists schema_version (version integer not null)`);
  await tx.orm.execute(sql`delete from schema_version`);
  await tx.orm.execute(sql`insert into schema_version values (${to})`);
}

/** Safe to start from several processes at once, which drizzle's own migrator is not. */
export async function migrate(db: Database): Promise<void> {
  const latest = migrations().length;
  await db.write(async (tx) => {
    const found = await schemaVersion(tx);
    if (found > latest) {
      throw new UserError(
        `the database was written by a newer mcp-trust (schema ${found}, ours is ${latest}): upgrade`,
      );
    }
    await applyMigrations(tx, found, latest);
    await rebuildStaleEntries(tx);
    if (found === 0) await newEpoch(tx);
  });
}
