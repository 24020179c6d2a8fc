import { UserError } from "@mcp-trust/core";
import { type SQL, sql } from "drizzle-orm";
import { TRANSIENT_TABLES, tableNames } from "../db/catalogue.ts";
import type { Database, Queries } from "../db/database.ts";
import { applyMigrations } from "../db/migrate.ts";
import { migrations } from "../db/migration-files.ts";
import { endpoints, events } from "../db/schema.ts";
import { newEpoch, noteErasure } from "../db/state.ts";
import { type Published, whyNotContinue } from "../log/continuation.ts";
import { endLog, type LogSettings, startLog } from "../log/signing.ts";
import { type ListEntry, loadList, postponeErasures, saveList } from "../optout/saved-list.ts";
import { archive } from "../optout/schema.ts";
import { rebuildStaleEntries } from "../site/search-entries.ts";
import { type BackupHeader, type BackupRow, readBackup, writeBackup } from "./backup-file.ts";

function listOf(names: string[]): SQL {
  return sql.join(
    names.map((name) => sql.identifier(name)),
    sql`, `,
  );
}

const BATCH_LENGTH = 2_000_000;

async function* allRows(tx: Queries, signal?: AbortSignal): AsyncGenerator<BackupRow[]> {
  const { orm } = tx;
  for (const table of (await tableNames(tx)).filter((name) => !TRANSIENT_TABLES.includes(name))) {
    // One of these rows can run to megabytes.
    const atOnce = ["texts", "events", "opt_out_archive"].includes(table) ? 20 : 500;
    await orm.execute(
      sql`declare dump no scroll cursor for select row_to_json(t)::text as json from ${sql.identifier(table)} t`,
    );
    for (;;) {
      signal?.throwIfAborted();
      const { rows } = await orm.execute<{ json: string }>(sql.raw(`fetch ${atOnce} from dump`));
      if (rows.length === 0) break;
      yield rows.map(({ json }) => ({ table, json }));
    }
    await orm.execute(sql`close dump`);
  }
}

/** One consistent picture of the index, taken while it runs. */
export function backup(db: Database, path: string, signal?: AbortSignal): Promise<void> {
  return db.snapshot(async (tx) => {
    const { rows } = await tx.orm.execute(
      sql`select case when is_called then last_value else last_value - 1 end as id from events_id_seq`,
    );
    const header = {
      schemaVersion: migrations().length,
      createdAt: new Date().toISOString(),
      lastEventId: Number(rows[0]?.id ?? 0),
    };
    await writeBackup(path, header, allRows(tx, signal));
  });
}

async function load({ orm }: Queries, path: string, signal?: AbortSignal): Promise<void> {
  let [table, length] = ["", 0];
  const batch: string[] = [];
  const flush = async (): Promise<void> => {
    if (batch.length === 0) return;
    signal?.throwIfAborted();
    const [name, rows] = [sql.identifier(table), `[${batch.splice(0).join(",")}]`];
    await orm.execute(sql`insert into ${name} select * from json_populate_recordset(null::${name}, ${rows})`);
    length = 0;
  };
  await readBackup(path, async (row) => {
    if (row.table !== table || length > BATCH_LENGTH) await flush();
    table = row.table;
    length += row.json.length;
    batch.push(row.json);
  });
  await flush();
}

/** Reads the whole file, so that a damaged one is refused before any database is touched. */
export async function verifyBackup(path: string): Promise<Verified> {
  const header = await readBackup(path);
  if (header.schemaVersion > migrations().length)
    throw new UserError(`${path} is from a newer mcp-trust: upgrade`);
  return { path, ...header };
}

export type Verified = BackupHeader & { path: string };

export interface RestoreOptions {
  signal?: AbortSignal;
  /** Keeps the log and the epoch, provided that the backup holds all that was published. */
  continues?: Published;
  /** Starts the new log at once. */
  logSettings?: LogSettings;
}

/**
 * Fills an empty index, in one transaction. What is in `optedOut`, or already on the target's
 * list, stays out whatever the backup holds.
 */
export function restore(
  db: Database,
  file: Verified,
  optedOut: ListEntry[],
  { signal, continues, logSettings }: RestoreOptions = {},
): Promise<void> {
  return db.write(async (tx) => {
    const { orm } = tx;
    if ((await orm.$count(endpoints)) + (await orm.$count(events)) + (await orm.$count(archive)) > 0) {
      throw new UserError("the database is not empty: restore needs a new database or data directory");
    }
    const keptOut = [...(await saveList(tx)), ...optedOut];
    // The rows go into the schema that they came from, and then through the same migrations as a live index.
    await orm.execute(sql`drop table ${listOf(await tableNames(tx))}`);
    await applyMigrations(tx, 0, file.schemaVersion);
    await load(tx, file.path, signal);
    await applyMigrations(tx, file.schemaVersion, migrations().length);
    await orm.execute(sql`select setval('events_id_seq', ${file.lastEventId + 1}, false)`);
    await orm.execute(sql`analyze ${listOf(await tableNames(tx))}`);
    await rebuildStaleEntries(tx);
    if (continues) {
      const why = await whyNotContinue(tx, continues);
      if (why)
        throw new UserError(`${file.path} cannot be continued: ${why}. Without --continue, a new log begins`);
    } else {
      await postponeErasures(tx);
      await newEpoch(tx);
      await endLog(tx);
    }
    if (logSettings) await startLog(tx, logSettings);
    await loadList(tx, keptOut, new Date());
    await noteErasure(tx);
  });
}
