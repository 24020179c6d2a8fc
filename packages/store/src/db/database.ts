import { randomBytes } from "node:crypto";
import type { Query, SQL } from "drizzle-orm";
import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import { PgDialect } from "drizzle-orm/pg-core";
import type { Pool, PoolClient, QueryConfig, QueryResult, QueryResultRow } from "pg";

export type Orm = NodePgDatabase;

/** What queries run on: the pool, or one transaction. */
export interface Queries {
  orm: Orm;
  /** For the statements that every probe runs, where planning would cost more than running. */
  prepared<Row extends QueryResultRow>(query: string | SQL, values?: unknown[]): Promise<Row[]>;
}

type Work<Result> = (tx: Queries) => Promise<Result>;

const WRITE_LOCK = 7_265_626;

/**
 * A cached plan assumes the table sizes of its day, and a new index grows a thousandfold in minutes.
 * So plans are made again each time that a connection's statements have doubled, within these limits.
 */
const USES_PER_PLAN = { least: 500, most: 8000 };

// Processes that share an embedded database share its one session, and so its statement names.
const PROCESS_TAG = randomBytes(4).toString("hex");
const statementNames = new Map<string, string>();

const NAMING = { casing: "snake_case" } as const;
const dialect = new PgDialect(NAMING);

export function compile(query: SQL): Query {
  return dialect.sqlToQuery(query);
}

function ormOn(client: Pool | PoolClient): Orm {
  return drizzle(client, NAMING);
}

/** What is sent in one tick leaves in one packet. The pool must be in pipeline mode. */
function send(client: PoolClient, query: string | QueryConfig): Promise<QueryResult> {
  const { stream } = client.connection;
  stream.cork();
  process.nextTick(() => stream.uncork());
  return client.query(query);
}

function queriesOn(client: PoolClient, hasOwnSession: boolean): Queries {
  let uses = 0;
  let planAgainAt = USES_PER_PLAN.least;
  return {
    orm: ormOn(client),
    async prepared(query, given) {
      const { sql: text, params: values } =
        typeof query === "string" ? { sql: query, params: given } : compile(query);
      if (!hasOwnSession) return (await send(client, { text, values })).rows;
      if (++uses === planAgainAt) {
        planAgainAt += Math.min(uses, USES_PER_PLAN.most);
        // Waiting for it would let later statements overtake this one.
        send(client, "discard plans").catch(() => {});
      }
      const name = statementNames.get(text) ?? `${PROCESS_TAG}_${statementNames.size}`;
      statementNames.set(text, name);
      return (await send(client, { name, text, values })).rows;
    },
  };
}

export interface Backing {
  pool: Pool;
  /** True when this process runs the embedded database, so that no other can be probing. */
  readonly isOwner: boolean;
  /** Rejects with the cause when the database has stopped for good. */
  readonly failure?: Promise<never>;
  /** The database runs one transaction at a time, so writers need no lock. */
  readonly hasOneSession?: boolean;
  /** The same database with a longer time limit, if this one has a limit. */
  readonly forScans?: Backing;
  /** Runs first in each transaction. */
  readonly transactionSetUp?: string;
  /** Whether a pooler may give this connection's next transaction to another session. */
  isPooled?(client: PoolClient): Promise<boolean>;
  stop?(waitForGuestsMs: number): Promise<void>;
}

export class Database implements Queries {
  readonly orm: Orm;
  /** For reads of the whole index, which in a large one outlast the time limit of other queries. */
  readonly scans: Database;
  readonly #backing: Backing;
  readonly #beginWrite: string;
  readonly #queries = new WeakMap<PoolClient, Queries>();

  constructor(backing: Backing) {
    this.#backing = backing;
    this.#beginWrite = backing.hasOneSession ? "begin" : `begin; select pg_advisory_xact_lock(${WRITE_LOCK})`;
    this.orm = ormOn(backing.pool);
    this.scans = backing.forScans ? new Database(backing.forScans) : this;
    // A lost connection fails the query that was using it; unheard, it would end the process.
    backing.pool.on("error", () => {});
    backing.pool.on("connect", (client) => client.on("error", () => {}));
  }

  get isOwner(): boolean {
    return this.#backing.isOwner;
  }

  get hasOneSession(): boolean {
    return this.#backing.hasOneSession ?? false;
  }

  /** For work that would go on retrying: rejects as soon as the database has stopped for good. */
  unlessFailed<Result>(work: Promise<Result>): Promise<Result> {
    const { failure } = this.#backing;
    return failure ? Promise.race([work, failure]) : work;
  }

  async #using<Result>(work: (queries: Queries, client: PoolClient) => Promise<Result>): Promise<Result> {
    const client = await this.#backing.pool.connect();
    try {
      const queries =
        this.#queries.get(client) ?? queriesOn(client, !(await this.#backing.isPooled?.(client)));
      this.#queries.set(client, queries);
      const result = await work(queries, client);
      client.release();
      return result;
    } catch (error) {
      // Dropping the connection rolls back, and works even when the server no longer answers.
      client.release(true);
      throw error;
    }
  }

  #transaction<Result>(begin: string, work: Work<Result>): Promise<Result> {
    return this.#using(async (tx, client) => {
      await client.query(`${begin}; ${this.#backing.transactionSetUp ?? ""}`);
      const result = await work(tx);
      await client.query("commit");
      return result;
    });
  }

  prepared<Row extends QueryResultRow>(query: string | SQL, values?: unknown[]): Promise<Row[]> {
    return this.#using((queries) => queries.prepared<Row>(query, values));
  }

  /**
   * One writer at a time, over all processes. That is what makes the limits global and event ids
   * grow in commit order; writes are short, and an index makes some tens a second.
   */
  write<Result>(work: Work<Result>): Promise<Result> {
    return this.#transaction(this.#beginWrite, work);
  }

  /**
   * A `write` in fewer round trips, for what every probe does. The work starts before the lock is held,
   * and its first statements queue behind the lock. It may send `commit` along with its last ones.
   */
  writePipelined<Result>(
    work: (tx: Queries, commit: () => Promise<unknown>) => Promise<Result>,
  ): Promise<Result> {
    return this.#using(async (tx, client) => {
      let committed: Promise<unknown> | undefined;
      const commit = (): Promise<unknown> => (committed ??= send(client, "commit"));
      const begun = send(client, `${this.#beginWrite}; ${this.#backing.transactionSetUp ?? ""}`);
      const [, result] = await Promise.all([begun, work(tx, commit)]);
      await commit();
      return result;
    });
  }

  /** Reads that must agree with each other. In embedded mode everyone else waits meanwhile. */
  snapshot<Result>(work: Work<Result>): Promise<Result> {
    return this.#transaction("begin isolation level repeatable read read only", work);
  }

  /**
   * An owner first lets other commands that are using its embedded database finish. If that
   * database has failed, this throws the cause, which says more than the queries that it cut off.
   */
  async close(waitForGuestsMs = 60_000): Promise<void> {
    await this.#backing.pool.end();
    if (this.scans !== this) await this.scans.close();
    await this.#backing.stop?.(waitForGuestsMs);
  }
}
