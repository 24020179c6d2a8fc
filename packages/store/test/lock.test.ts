import { mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findHolder, tryLock } from "../src/db/embedded/lock.ts";

test.each([
  ["a short path", "data"],
  ["a path too long for a socket", "d".repeat(150)],
])("under %s, one contender at most holds the lock, and only its owner can reach it", async (_, name) => {
  const root = mkdtempSync(join(tmpdir(), "lock-"));
  const folder = join(root, name);
  mkdirSync(folder);
  onTestFinished(() => rmSync(root, { recursive: true }));

  const winners = (await Promise.all(Array.from({ length: 8 }, () => tryLock(folder)))).filter(Boolean);
  expect(winners.length).toBeLessThanOrEqual(1);
  const lock = winners[0] ?? (await tryLock(folder));
  lock.server.on("connection", (socket) => socket.destroy());
  expect([await findHolder(folder), await tryLock(folder)]).toEqual([lock.path, null]);
  expect(statSync(dirname(lock.path)).mode & 0o077).toBe(0);
  lock.release();
  expect(await findHolder(folder)).toBeNull();
});
