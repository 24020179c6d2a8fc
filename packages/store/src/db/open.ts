import { codeOf, UserError } from "@mcp-trust/core";
import { DrizzleQueryError } from "drizzle-orm";
import { Database } from "./database.ts";
import { explainFault } from "./embedded/faults.ts";
import { dataDirError, openEmbedded } from "./embedded/open.ts";
import { isMigrated, migrate } from "./migrate.ts";
import { openServer, serverError } from "./postgres.ts";

export interface StoreOptions {
  /** Postgres. Without it, PGlite in `dataDir`. */
  databaseUrl: string | null;
  dataDir: string;
  /** Refuse to share an embedded database that another process runs. */
  exclusive?: boolean;
  /** Give up on a Postgres query after this long, as when the server has silently gone. */
  queryTimeoutMs?: number;
}

/** A migration, and the wait for another process's, may take any time, so its connection has no time limit. */
async function migrateServer(connectionString: string): Promise<void> {
  const db = new Database(openServer(connectionString));
  await migrate(db).finally(() => db.close());
}

export async function openDatabase(options: StoreOptions): Promise<Database> {
  const { databaseUrl } = options;
  const backing = databaseUrl
    ? openServer(databaseUrl, options.queryTimeoutMs)
    : openEmbedded(options.dataDir, options.exclusive ?? false);
  const db = new Database(backing);
  try {
    if (!(await isMigrated(db))) await (databaseUrl ? migrateServer(databaseUrl) : migrate(db));
    return db;
  } catch (error) {
    await db.close(0);
    if (error instanceof UserError) throw error;
    // The query builder wraps the driver's error.
    const cause = error instanceof DrizzleQueryError ? error.cause : error;
    if (databaseUrl) throw serverError(cause);
    // These codes are for an internal error, and for a lack of disk or memory.
    throw /^(?:XX|53)/.test(codeOf(cause)) ? dataDirError(options.dataDir, explainFault(cause)) : error;
  }
}
