import { expect, test } from "vitest";
import { closestUrls, differenceOf, likelySpellings } from "../src/index.ts";

const at = (path) => `https://a.example${path}`;

test.each([
  ["/mcp", "/mcp", ""],
  ["/mcp/", "/mcp", "a trailing slash"],
  ["/MCP", "/mcp?a=1", "letter case and its query"],
])("%s differs from %s by %j", (asked, listed, words) => {
  expect(differenceOf([{ shown: at(asked) }], at(listed))).toBe(words);
});

test("the same query is closest, and another path is no spelling", () => {
  const rows = ["/mcp?t=2", "/mcp2", "/MCP/?t=1", "/mcp/x"].map((path) => ({ url: at(path) }));
  expect(closestUrls([{ shown: at("/mcp?t=1") }], rows)).toEqual([rows[2], rows[0]]);
});

test("the likely spellings start with the URL itself", () => {
  expect(likelySpellings(at("/mcp/?t=1"))).toEqual(["/mcp/?t=1", "/mcp?t=1", "/mcp", "/mcp/"].map(at));
  expect(likelySpellings(at("/"))).toEqual([at("/")]);
});
