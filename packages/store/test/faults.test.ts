import { expect, test } from "vitest";
import { explainFault, fatalCauseIn } from "../src/db/embedded/faults.ts";

test.each([
  ["53100 PANIC:  could not write to file", "could not write to file"],
  ["XX001 ERROR:  invalid page in block 0", "invalid page in block 0"],
  ["Aborted(). Build with -sASSERTIONS for more info.", "Postgres crashed"],
  ["53100 ERROR:  could not extend file", null],
  ['22P02 ERROR:  invalid input syntax: "XX001 PANIC:  a server said so"', null],
  ["\tXX001 PANIC:  the second line of what a server said", null],
])("the log line %j stops the database with: %s", (line, cause) => {
  expect(fatalCauseIn(line)).toBe(cause);
});

test.each([
  ['could not write lock file "postmaster.pid": No space left on device', false],
  [{ name: "ErrnoError", errno: 51 }, false],
  [new Error("EACCES: permission denied, open 'PG_VERSION'"), false],
  [{ name: "ErrnoError", errno: 44 }, true],
  ["incorrect checksum in control file", true],
])("%o is called damage: %s", (error, isDamage) => {
  expect(explainFault(error)).toMatch(isDamage ? /is damaged.*restore/ : /what was committed is kept/);
});
