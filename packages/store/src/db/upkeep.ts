import { sql } from "drizzle-orm";
import type { Database } from "./database.ts";

const FEWEST_WRITES = 2000;
const FEWEST_BYTES = 16_000_000;
const SMALL_WRITES_PER_LOOK = 25;

/** PGlite has no autovacuum and no background checkpoints, so its owner does both. */
export class Upkeep {
  readonly #db: Database;
  #writes = 0;
  #dueAfter = FEWEST_WRITES;
  /** The position in the write-ahead log at which tidying is due. Null until the first write. */
  #dueAtByte: number | null = null;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Tidies once a third of the index has been rewritten, in rows or in bytes, so that the cost per write stays level. */
  async wrote(rows: number): Promise<void> {
    this.#writes += rows;
    if (!this.#db.isOwner) return;
    this.#dueAtByte ??= await this.#nextDueByte();
    const written = await this.#bytesWritten();
    if (this.#writes >= this.#dueAfter || written >= this.#dueAtByte) await this.tidy();
  }

  /** For a write of a few kilobytes, which is not worth a look at the log each time. */
  async wroteLittle(): Promise<void> {
    if (++this.#writes % SMALL_WRITES_PER_LOOK === 0) await this.wrote(0);
  }

  /** The log counts every writer's bytes, whatever the table or the process. */
  async #bytesWritten(): Promise<number> {
    const [row] = await this.#db.prepared("select pg_current_wal_insert_lsn() - '0/0' as bytes");
    return Number(row?.bytes);
  }

  async #nextDueByte(): Promise<number> {
    const [row] = await this.#db.prepared("select pg_database_size(current_database()) as bytes");
    return (await this.#bytesWritten()) + Math.max(FEWEST_BYTES, Number(row?.bytes) / 3);
  }

  async tidy(): Promise<void> {
    if (this.#writes === 0 || !this.#db.isOwner) return;
    this.#writes = 0;
    const { orm } = this.#db;
    // Writes that end meanwhile must not each start a vacuum.
    this.#dueAtByte = (this.#dueAtByte ?? 0) + FEWEST_BYTES;
    await orm.execute(sql`vacuum`);
    await orm.execute(
      sql`analyze hosts, operators, endpoints, listings, listed_urls, events, search_entries`,
    );
    await orm.execute(sql`checkpoint`);
    const { rows } = await orm.execute(sql`select reltuples from pg_class where oid = 'endpoints'::regclass`);
    this.#dueAfter = Math.max(FEWEST_WRITES, Number(rows[0]?.reltuples) / 3);
    this.#dueAtByte = await this.#nextDueByte();
  }
}
