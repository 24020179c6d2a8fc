import { messageOf, SECOND, UserError } from "@mcp-trust/core";
import pg from "pg";
import { type Backing, Database } from "./database.ts";
import { openEmbedded } from "./embedded/open.ts";
import { isMigrated, migrate } from "./migrate.ts";

export interface StoreOptions {
  /** Postgres. Without it, PGlite in `dataDir`. */
  databaseUrl: string | null;
  dataDir: string;
  /** Refuse to share an embedded database that another process runs. */
  exclusive?: boolean;
  /** Give up on a Postgres query after this long, as when the server has silently gone. */
  queryTimeoutMs?: number;
}

function openServer(connectionString: string, queryTimeoutMs?: number): Backing {
  const pool = new pg.Pool({
    connectionString,
    application_name: "mcp-trust",
    max: 12,
    keepAlive: true,
    connectionTimeoutMillis: 5 * SECOND,
    query_timeout: queryTimeoutMs,
    // A frozen worker must not keep the write lock from all the others.
    idle_in_transaction_session_timeout: queryTimeoutMs && 10 * SECOND,
  });
  return { pool, isOwner: false };
}

/** A migration, and the wait for another process's, may take any time, so its connection has no time limit. */
async function migrateServer(connectionString: string): Promise<void> {
  const db = new Database(openServer(connectionString));
  await migrate(db).finally(() => db.close());
}

/** Postgres did not answer, which may pass. */
export class DatabaseUnreachable extends UserError {}

export async function openDatabase(options: StoreOptions): Promise<Database> {
  const { databaseUrl } = options;
  const backing = databaseUrl
    ? openServer(databaseUrl, options.queryTimeoutMs)
    : await openEmbedded(options.dataDir, options.exclusive ?? false);
  const db = new Database(backing);
  try {
    if (!(await isMigrated(db))) await (databaseUrl ? migrateServer(databaseUrl) : migrate(db));
    return db;
  } catch (error) {
    await db.close(0);
    if (error instanceof UserError || !databaseUrl) throw error;
    // Postgres's own codes, other than "starting up" and the like, mean a wrong password or name.
    const mayPass = !(error instanceof pg.DatabaseError) || /^(?:57|53|08)/.test(error.code ?? "");
    throw new (mayPass ? DatabaseUnreachable : UserError)(
      `Postgres (DATABASE_URL) cannot be used: ${messageOf(error)}`,
    );
  }
}
