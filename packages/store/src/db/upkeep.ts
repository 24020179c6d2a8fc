import { sql } from "drizzle-orm";
import type { Database } from "./database.ts";

const FEWEST_WRITES = 2000;

/** PGlite has no autovacuum and no background checkpoints, so its owner does both. */
export class Upkeep {
  readonly #db: Database;
  #writes = 0;
  #dueAfter = FEWEST_WRITES;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Tidies once a third of the index has been rewritten, so that the cost per write stays level. */
  async wrote(rows: number): Promise<void> {
    this.#writes += rows;
    if (this.#writes >= this.#dueAfter) await this.tidy();
  }

  async tidy(): Promise<void> {
    if (this.#writes === 0 || !this.#db.isOwner) return;
    this.#writes = 0;
    const { orm } = this.#db;
    await orm.execute(sql`vacuum`);
    await orm.execute(
      sql`analyze hosts, operators, endpoints, listings, listed_urls, events, search_entries`,
    );
    await orm.execute(sql`checkpoint`);
    const { rows } = await orm.execute(sql`select reltuples from pg_class where oid = 'endpoints'::regclass`);
    this.#dueAfter = Math.max(FEWEST_WRITES, Number(rows[0]?.reltuples) / 3);
  }
}
