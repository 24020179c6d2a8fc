import { hasPostgres, query, startPostgres } from "@mcp-trust/testkit/services";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../src/index.ts";

const SLOW_FIRST_STATEMENT = `
  create sequence statements;
  create function slow() returns event_trigger language plpgsql as
    $$ begin if nextval('statements') = 1 then perform pg_sleep(1.5); end if; end $$;
  create event trigger slow on ddl_command_start execute function slow()`;

test.skipIf(!hasPostgres)(
  "a migration outlasts the query timeout, and a second process waits for it",
  async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.close);
    await query(postgres.url, SLOW_FIRST_STATEMENT);
    const open = () => openDatabase({ databaseUrl: postgres.url, dataDir: "", queryTimeoutMs: 1000 });
    for (const db of await Promise.all([open(), open()])) await db.close();
    expect(await query(postgres.url, "select from schema_version")).toHaveLength(1);
  },
);
