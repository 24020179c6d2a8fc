import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "@mcp-trust/store";
import { hasChromium } from "./browser.ts";
import { hasDovecot } from "./mail-dovecot.ts";
import { hasRecordings } from "./recorded.ts";
import { hasPgBouncer, hasPostgres, hasPromtool, hasRedis } from "./services.ts";

/** The programs that some tests need, and whether each is here. */
const PROGRAMS = {
  Postgres: hasPostgres,
  PgBouncer: hasPgBouncer,
  Redis: hasRedis,
  Dovecot: hasDovecot,
  Chromium: hasChromium,
  promtool: hasPromtool,
};

function reportMissing(): void {
  const missing = Object.entries(PROGRAMS).flatMap(([name, isHere]) => (isHere ? [] : name));
  if (missing.length > 0 && process.env.REQUIRE_SERVICES)
    throw new Error(`not installed: ${missing.join(", ")}`);
  for (const name of missing) console.warn(`${name} is not installed: the tests that need it are skipped.`);
  if (!hasRecordings)
    console.warn("The recordings are not beside the checkout: the tests that read them are skipped.");
}

/** Makes the empty embedded database that this run's tests copy, and gives the step that removes it. */
export async function setup(): Promise<() => void> {
  reportMissing();
  const dataDir = mkdtempSync(join(tmpdir(), "mcp-trust-empty-"));
  const db = await openDatabase({ databaseUrl: null, dataDir });
  await db.close(0);
  process.env.EMPTY_DATA_DIR = dataDir;
  return () => rmSync(dataDir, { recursive: true, force: true });
}
