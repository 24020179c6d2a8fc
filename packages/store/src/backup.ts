import { UserError } from "@mcp-trust/core";
import { getTableName, is, sql } from "drizzle-orm";
import { PgTable } from "drizzle-orm/pg-core";
import { type BackupHeader, type BackupRow, readBackup, writeBackup } from "./backup-file.ts";
import type { Database, Queries } from "./database.ts";
import { applyMigrations, migrations } from "./migrate.ts";
import { excludeHost, listOptOuts } from "./opt-outs.ts";
import * as schema from "./schema.ts";
import { newEpoch, noteErasure } from "./state.ts";

/** These serve running processes, and are no part of the index. */
const TRANSIENT: PgTable[] = [schema.slots, schema.outages, schema.documents];
/** Others refer to these, so they are loaded first. */
const REFERRED_TO: PgTable[] = [schema.hosts, schema.endpoints, schema.listings];
const ALL_TABLES: PgTable[] = Object.values(schema).filter((value) => is(value, PgTable));
const KEPT_TABLES = [...new Set([...REFERRED_TO, ...ALL_TABLES])].filter(
  (table) => !TRANSIENT.includes(table),
);

const BATCH_LENGTH = 2_000_000;

async function* allRows({ orm }: Queries, signal?: AbortSignal): AsyncGenerator<BackupRow[]> {
  for (const source of KEPT_TABLES) {
    const table = getTableName(source);
    // One of these rows can run to megabytes.
    const atOnce = source === schema.texts || source === schema.events ? 20 : 500;
    await orm.execute(
      sql`declare dump no scroll cursor for select row_to_json(t)::text as json from ${source} t`,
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

/**
 * Fills an empty index, in one transaction. Hosts in `optedOut`, and those already on the target's
 * list, stay out whatever the backup holds.
 */
export function restore(
  db: Database,
  file: Verified,
  optedOut: string[],
  signal?: AbortSignal,
): Promise<void> {
  return db.write(async (tx) => {
    const { orm } = tx;
    if ((await orm.$count(schema.endpoints)) + (await orm.$count(schema.events)) > 0) {
      throw new UserError("the database is not empty: restore needs a new database or data directory");
    }
    const excluded = [...(await listOptOuts(tx)).map(({ host }) => host), ...optedOut];
    // The rows go into the schema that they came from, and then through the same migrations as a live index.
    await orm.execute(sql`drop table ${sql.join(ALL_TABLES, sql`, `)}`);
    await applyMigrations(tx, 0, file.schemaVersion);
    await load(tx, file.path, signal);
    await applyMigrations(tx, file.schemaVersion, migrations().length);
    await orm.execute(sql`select setval('events_id_seq', ${file.lastEventId + 1}, false)`);
    await orm.execute(sql`analyze ${sql.join(KEPT_TABLES, sql`, `)}`);
    for (const host of excluded) await excludeHost(tx, host);
    await newEpoch(tx);
    await noteErasure(tx);
  });
}
