// The unit tests of the workspace in the current folder: those that need no build and start no other process.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { defineConfig } from "vitest/config";

const root = import.meta.dirname;

/** How a test reaches the built product, a database, a browser or a mail server. */
const NEEDS_MORE = /testkit\/(?:product|empty-index|services|browser|mail)|child_process|\.\.\/dist\//;

/** These reach `dist` through the source, which starts the built judging thread. */
const NEED_THE_THREAD = ["packages/preflight/test/preflight.test.ts"].map((path) => join(root, path));

/** Looks at the file, and at the test helpers that it imports. */
function needsMore(file: string): boolean {
  const text = readFileSync(file, "utf8");
  const helpers = [...text.matchAll(/from "(\.(?![./]*\/src\/).*\.ts)"/g)].map(([, path]) =>
    resolve(dirname(file), path),
  );
  return NEED_THE_THREAD.includes(file) || NEEDS_MORE.test(text) || helpers.some(needsMore);
}

const folder = resolve("test");
const tests = (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [])
  // A recorded.test.ts runs over a whole recorded corpus, which takes too long here.
  .filter((name) => name.endsWith(".test.ts") && !name.endsWith("recorded.test.ts"))
  .map((name) => join(folder, name))
  .filter((file) => !needsMore(file));

// Tests name files from the repository's root, as under `npm test`.
process.chdir(root);

export default defineConfig({
  test: {
    root,
    include: tests.map((file) => relative(root, file).replaceAll(sep, "/")),
    passWithNoTests: true,
    // Many tests wait on timers, so two workers pay off. Each loads the modules once.
    maxWorkers: 2,
    isolate: false,
    testTimeout: 60_000,
  },
});
