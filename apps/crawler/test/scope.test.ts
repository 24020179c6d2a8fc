import { expect, test } from "vitest";
import { scopeOf } from "../src/import/scope.ts";

test.each([
  [[], true],
  [["io.example/tides"], true],
  [["IO.EXAMPLE/*"], true],
  [["*.example.test"], true],
  [["other/*", "mcp.*"], true],
  [["io.example/tide?"], true],
  [["*tides**"], true],
  [["io.example"], false],
  [["example.test"], false],
  [["io.example/tides?"], false],
  [["io.example/[t]ides"], false],
])("%j takes io.example/Tides on mcp.example.test: %s", (match, isTaken) => {
  expect(scopeOf(match)("io.example/Tides", "mcp.example.test")).toBe(isTaken);
});
