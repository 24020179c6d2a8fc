import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAuthority } from "@mcp-trust/testkit/authority";
import {
  hasPgBouncer,
  hasPostgres,
  type Postgres,
  startPgBouncer,
  startPostgres,
} from "@mcp-trust/testkit/services";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { backup, DatabaseUnreachable, openDatabase, tally } from "../src/index.ts";
import { listHosts, round, rows } from "./rig.ts";

describe.skipIf(!hasPostgres || !hasPgBouncer)("the way to Postgres", () => {
  const folder = mkdtempSync(join(tmpdir(), "pgbouncer-test-"));
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(async () => {
    await postgres.close();
    rmSync(folder, { recursive: true });
  });

  async function open(databaseUrl) {
    const db = await openDatabase({ databaseUrl, dataDir: "", queryTimeoutMs: 15_000 });
    onTestFinished(() => db.close());
    return db;
  }

  async function pooled(mode, certificate) {
    const pooler = await startPgBouncer(postgres, mode, certificate);
    onTestFinished(pooler.close);
    return (await postgres.newDatabase()).replace(`:${postgres.port}/`, `:${pooler.port}/`);
  }

  test.each(["session", "transaction"])("%s pooling carries rounds and a backup", async (mode) => {
    const url = await pooled(mode);
    const [db, other] = await Promise.all([open(url), open(url)]);
    const hosts = ["a", "b", "c", "d", "e", "f"].map((name) => `${name}.test`);
    await listHosts(db, hosts);
    for (const one of [db, other, db]) await Promise.all(hosts.map((host) => round(one, host)));
    await backup(db, join(folder, mode));
    expect((await tally(db)).byState).toEqual({ live: 6 });

    const limit = "select current_setting('idle_in_transaction_session_timeout') as limit";
    expect(await db.write((tx) => rows(tx, limit))).toEqual([{ limit: "10s" }]);
    expect(await rows(db, limit)).toEqual([{ limit: "0" }]);
  });

  test("a direct connection keeps its statements prepared", async () => {
    const db = await open(postgres.url);
    expect(await db.prepared("select name from pg_prepared_statements")).toHaveLength(1);
  });

  test("a private authority needs sslrootcert, and each error says what to add", async () => {
    const authority = await createAuthority();
    const root = join(folder, "root.pem");
    writeFileSync(root, authority.pem);
    const byAddress = `${await pooled("session", await authority.issue(["localhost"]))}?sslmode=require`;
    const url = byAddress.replace("127.0.0.1", "localhost");
    for (const [faulty, advice] of [
      [url, /certificate\. For a private authority, add sslrootcert=/],
      [`${url}&sslrootcert=${root}x`, /no such file.*sslrootcert/],
      [`${byAddress}&sslrootcert=${root}`.replace("127.0.0.1", "127.1"), /uselibpqcompat=true/],
    ]) {
      const error = await open(faulty).catch((thrown) => thrown);
      expect(error.message).toMatch(advice);
      expect(error).not.toBeInstanceOf(DatabaseUnreachable);
    }
    for (const sound of [url, `${byAddress.replace("127.0.0.1", "127.1")}&uselibpqcompat=true`])
      expect((await tally(await open(`${sound}&sslrootcert=${root}`))).endpoints).toBe(0);
  });
});
