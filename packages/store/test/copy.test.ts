import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { afterAll, beforeAll, expect, test } from "vitest";
import { withCopy } from "../src/index.ts";
import { rows } from "./rig.ts";

let [index, db, dataDir] = [null, null, null];
beforeAll(async () => {
  index = await emptyIndex();
  [db, dataDir] = [index.db, join(index.folder, "data")];
  // Far more pages than one write touches, so that files are copied in different states.
  await rows(
    db,
    `create table accounts as select n, 0 as amount, repeat('x', 1000) as filler from generate_series(0, 9999) n;
     create index on accounts (n); create table transfers (n int); checkpoint`,
  );
});
afterAll(() => index.close());

const totals = async (of) =>
  (
    await rows(
      of,
      `select count(*)::int as accounts, sum(amount)::int as sum, (select count(*)::int from transfers) as transfers,
        (sum(amount) filter (where amount > 0))::int as moved from accounts`,
    )
  )[0];

test("a copy shows one moment, while writes and a checkpoint go on before it and during its work", async () => {
  const copyDir = join(dataDir, "copy", "data");
  mkdirSync(copyDir, { recursive: true });
  writeFileSync(join(copyDir, "left-by-a-killed-backup"), "");
  let [transfers, isDone, hasCheckpointed] = [0, false, false];
  const transfer = async () => {
    const from = (transfers * 37) % 5000;
    await rows(
      db,
      `update accounts set amount = amount - 1 where n = ${from};
       update accounts set amount = amount + 1 where n = ${from + 5000}; insert into transfers values (1)`,
    );
    transfers++;
  };
  await transfer();
  const writing = (async () => {
    while (!isDone) {
      await transfer();
      if (hasCheckpointed || !existsSync(join(copyDir, "db", "global", "pg_control"))) continue;
      hasCheckpointed = true;
      // Two, and a new segment, so that the log which that `pg_control` points to is gone.
      await rows(db, "select pg_switch_wal(); checkpoint; select pg_switch_wal(); checkpoint");
    }
  })();

  const wasCopied = await withCopy(db, dataDir, async (copy) => {
    isDone = true;
    await writing;
    expect(existsSync(join(copyDir, "left-by-a-killed-backup"))).toBe(false);
    await copy.snapshot(async (tx) => {
      await transfer();
      const seen = await totals(tx);
      expect(seen).toMatchObject({ accounts: 10_000, sum: 0, moved: seen.transfers });
      expect(seen.transfers).toBeGreaterThan(1);
      expect(seen.transfers).toBeLessThan(transfers);
    });
    expect(await withCopy(db, dataDir, () => expect.unreachable())).toBe(false);
  });

  expect(wasCopied).toBe(true);
  expect(existsSync(copyDir)).toBe(false);
  expect(await totals(db)).toEqual({ accounts: 10_000, sum: 0, moved: transfers, transfers });
});

test("a copy that is stopped leaves nothing", async () => {
  const stopped = withCopy(db, dataDir, () => expect.unreachable(), AbortSignal.abort(new Error("stopped")));
  await expect(stopped).rejects.toThrow("stopped");
  expect(existsSync(join(dataDir, "copy", "data"))).toBe(false);
});
