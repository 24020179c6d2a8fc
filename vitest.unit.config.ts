// The unit tests of the workspace in the current folder: those that need no build and start no other process.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { defineConfig } from "vitest/config";

/** How a test reaches the built product, a database, a browser or a mail server. */
const NEEDS_MORE = /testkit\/(?:product|empty-index|services|browser|mail)|child_process|\.\.\/dist\//;

/** These reach `dist` through the source, which starts the built judging thread. */
const NEED_THE_THREAD = ["packages/preflight/test/preflight.test.ts"].map((path) =>
  join(import.meta.dirname, path),
);

/** Looks at the file, and at the test helpers that it imports. */
function needsMore(file: string): boolean {
  const text = readFileSync(file, "utf8");
  const helpers = [...text.matchAll(/from "(\.(?![./]*\/src\/).*\.ts)"/g)].map(([, path]) =>
    resolve(dirname(file), path),
  );
  return NEED_THE_THREAD.includes(file) || NEEDS_MORE.test(text) || helpers.some(needsMore);
}

const files = existsSync("test") ? readdirSync("test", { recursive: true, encoding: "utf8" }) : [];
const tests = files
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => `test/${name.replaceAll("\\", "/")}`);

export default defineConfig({
  test: {
    include: tests.filter((path) => !needsMore(resolve(path))),
    passWithNoTests: true,
    // Many tests wait on timers, so two workers pay off. Each loads the modules once.
    maxWorkers: 2,
    isolate: false,
    testTimeout: 60_000,
  },
});
