import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { hasChromium } from "./browser.ts";
import { hasDovecot } from "./mail-dovecot.ts";
import { COMMAND, EMPTY_DATA_DIR } from "./product.ts";
import { hasRecordings } from "./recorded.ts";
import { hasPostgres, hasRedis } from "./services.ts";

/** The programs that some tests need, and whether each is here. */
const PROGRAMS = { Postgres: hasPostgres, Redis: hasRedis, Dovecot: hasDovecot, Chromium: hasChromium };

export function setup(): void {
  const missing = Object.entries(PROGRAMS).flatMap(([name, isHere]) => (isHere ? [] : name));
  if (missing.length > 0 && process.env.REQUIRE_SERVICES)
    throw new Error(`not installed: ${missing.join(", ")}`);
  for (const name of missing) console.warn(`${name} is not installed: the tests that need it are skipped.`);
  if (!hasRecordings)
    console.warn("The recordings are not beside the checkout: the tests that read them are skipped.");
  rmSync(EMPTY_DATA_DIR, { recursive: true, force: true });
  execFileSync(process.execPath, [COMMAND, "status", "--data-dir", EMPTY_DATA_DIR], { env: {} });
}
