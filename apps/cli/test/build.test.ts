import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { COMMAND } from "@mcp-trust/testkit/product";
import { expect, test } from "vitest";

// A bundle that missed them would keep stored findings after their rule had changed.
test("the build fills in the rules' versions in every bundle", () => {
  const dist = dirname(COMMAND);
  const bundles = readdirSync(dist).filter((name) => /\.c?js$/.test(name));
  const having = (pattern) => bundles.filter((name) => pattern.test(readFileSync(join(dist, name), "utf8")));
  expect(having(/\bRULES_VERSION = .*"[0-9a-f]{16}"/)).not.toEqual([]);
  expect(having(/BUILT_\w+_HASH/)).toEqual([]);
});
