import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { hasPostgres, hasRedis, startPostgres, startRedis } from "@mcp-trust/testkit/services";
import { describe, expect, onTestFinished, test } from "vitest";

const SCORE = "../shared/replay/score.mjs";
/** Less than the default, which keeps the gate within its 30 minutes on a slow machine. */
const SMALL = ["--size", "120"];
/** A quiet round against the least time that politeness allows. */
const TARGET_PACE = 1.15;

function score(args, env = {}) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [SCORE, ...args],
      { env: { PATH: process.env.PATH, ...env } },
      (error, stdout) => {
        // The pace depends on the machine, so it is printed and not tested.
        console.log(`${stdout.trim().split("\n").at(-2)} (target ${TARGET_PACE})`);
        resolve(error ? stdout : "passed");
      },
    );
  });
}

// It takes minutes and wants the machine to itself, so it is no part of `npm test`.
describe.skipIf(!existsSync(SCORE))("the acceptance run", { timeout: 400_000 }, () => {
  test("embedded", async () => {
    expect(await score([])).toBe("passed");
  });

  test.skipIf(!hasPostgres || !hasRedis)("on Postgres and Redis, with three workers", async () => {
    const [postgres, redis] = [await startPostgres(), await startRedis()];
    onTestFinished(() => Promise.all([postgres.close(), redis.close()]));
    const args = ["--workers", "3", ...SMALL];
    expect(await score(args, { DATABASE_URL: await postgres.newDatabase(), REDIS_URL: redis.url })).toBe(
      "passed",
    );
  });

  test.skipIf(!hasPostgres)("on Postgres alone", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.close);
    expect(await score(["--seed", "2", ...SMALL], { DATABASE_URL: await postgres.newDatabase() })).toBe(
      "passed",
    );
  });
});
