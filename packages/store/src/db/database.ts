import { randomBytes } from "node:crypto";
import type { SQL } from "drizzle-orm";
import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import { PgDialect } from "drizzle-orm/pg-core";
import type { Pool, PoolClient, QueryResultRow } from "pg";

export type Orm = NodePgDatabase;

/** What queries run on: the pool, or one transaction. */
export interface Queries {
  orm: Orm;
  /** For the statements that every probe runs, where planning would cost more than running. */
  prepared<Row extends QueryResultRow>(query: string | SQL, values?: unknown[]): Promise<Row[]>;
}

const WRITE_LOCK = 7_265_626;

/** A cached plan assumes the table sizes of its day, and a new index grows a thousandfold in minutes. */
const USES_PER_PLAN = 500;

// Processes that share an embedded database share its one session, and so its statement names.
const PROCESS_TAG = randomBytes(4).toString("hex");
const statementNames = new Map<string, string>();

const NAMING = { casing: "snake_case" } as const;
const dialect = new PgDialect(NAMING);

function ormOn(client: Pool | PoolClient): Orm {
  return drizzle(client, NAMING);
}

function queriesOn(client: PoolClient, hasOwnSession: boolean): Queries {
  let uses = 0;
  return {
    orm: ormOn(client),
    async prepared(query, given) {
      const { sql: text, params: values } =
        typeof query === "string" ? { sql: query, params: given } : dialect.sqlToQuery(query);
      if (!hasOwnSession) return (await client.query(text, values)).rows;
      if (++uses % USES_PER_PLAN === 0) await client.query("discard plans");
      const name = statementNames.get(text) ?? `${PROCESS_TAG}_${statementNames.size}`;
      statementNames.set(text, name);
      return (await client.query({ name, text, values })).rows;
    },
  };
}

export interface Backing {
  pool: Pool;
  /** True when this process runs the embedded database, so that no other can be probing. */
  readonly isOwner: boolean;
  /** Rejects with the cause when the database has stopped for good. */
  readonly failure?: Promise<never>;
  /** Runs first in each transaction. */
  readonly transactionSetUp?: string;
  /** Whether a pooler may give this connection's next transaction to another session. */
  isPooled?(client: PoolClient): Promise<boolean>;
  stop?(waitForGuestsMs: number): Promise<void>;
}

export class Database implements Queries {
  readonly orm: Orm;
  readonly #backing: Backing;
  readonly #queries = new WeakMap<PoolClient, Queries>();

  constructor(backing: Backing) {
    this.#backing = backing;
    this.orm = ormOn(backing.pool);
    // A lost connection fails the query that was using it; unheard, it would end the process.
    backing.pool.on("error", () => {});
    backing.pool.on("connect", (client) => client.on("error", () => {}));
  }

  get isOwner(): boolean {
    return this.#backing.isOwner;
  }

  /** For work that would go on retrying: rejects as soon as the database has stopped for good. */
  unlessFailed<Result>(work: Promise<Result>): Promise<Result> {
    const { failure } = this.#backing;
    return failure ? Promise.race([work, failure]) : work;
  }

  async #using<Result>(begin: string | null, work: (queries: Queries) => Promise<Result>): Promise<Result> {
    const client = await this.#backing.pool.connect();
    try {
      const queries =
        this.#queries.get(client) ?? queriesOn(client, !(await this.#backing.isPooled?.(client)));
      this.#queries.set(client, queries);
      if (begin) await client.query(`${begin}; ${this.#backing.transactionSetUp ?? ""}`);
      const result = await work(queries);
      if (begin) await client.query("commit");
      client.release();
      return result;
    } catch (error) {
      // Dropping the connection rolls back, and works even when the server no longer answers.
      client.release(true);
      throw error;
    }
  }

  prepared<Row extends QueryResultRow>(query: string | SQL, values?: unknown[]): Promise<Row[]> {
    return this.#using(null, (queries) => queries.prepared<Row>(query, values));
  }

  /**
   * One writer at a time, over all processes. That is what makes the limits global and event ids
   * grow in commit order; writes are short, and an index makes some tens a second.
   */
  write<Result>(work: (tx: Queries) => Promise<Result>): Promise<Result> {
    return this.#using(`begin; select pg_advisory_xact_lock(${WRITE_LOCK})`, work);
  }

  /** Reads that must agree with each other. In embedded mode everyone else waits meanwhile. */
  snapshot<Result>(work: (tx: Queries) => Promise<Result>): Promise<Result> {
    return this.#using("begin isolation level repeatable read read only", work);
  }

  /**
   * An owner first lets other commands that are using its embedded database finish. If that
   * database has failed, this throws the cause, which says more than the queries that it cut off.
   */
  async close(waitForGuestsMs = 60_000): Promise<void> {
    await this.#backing.pool.end();
    await this.#backing.stop?.(waitForGuestsMs);
  }
}
