import { DAY } from "@mcp-trust/core";
import { TOOLS_RECIPE } from "@mcp-trust/drift";
import fc from "fast-check";
import { expect, test } from "vitest";
import { advise, followPin, LEVELS, TARGET_KINDS, VERDICTS } from "../src/index.ts";
import { isReadOnlyAction } from "../src/preflight/action.ts";

const [CARE, ASK] = ["proceed_with_care", "require_human_approval"];
const found = (...levels) => ({ findings: levels.map((level) => ({ level })) });
const nothing = { findings: [], wasLookedUp: false, isMalicious: false };

test.each([
  ["url", "read", {}, "unknown", "unknown", CARE],
  ["url", "read", found("info"), "unknown", "unknown", CARE],
  ["url", "read", found("info", "warn"), "warn", "warn", CARE],
  ["url", "read", found("error"), "warn", "warn", CARE],
  ["git", "review", {}, "unknown", "unknown", CARE],
  ["package", "install", { wasLookedUp: true }, "no_known_issues", "no_known_issues", CARE],
  ["package", null, { wasLookedUp: true }, "no_known_issues", "no_known_issues", CARE],
  ["package", "install", {}, "unknown", "unknown", CARE],
  ["package", "install", { wasLookedUp: true, ...found("warn") }, "warn", "warn", CARE],
  ["package", "install", { wasLookedUp: true, doesMore: true }, ASK, "unknown", ASK],
  ["url", "connect", {}, ASK, "unknown", ASK],
  ["url", "add to config", found("warn"), ASK, "warn", ASK],
  ["url", null, {}, ASK, "unknown", ASK],
  ["url", "frobnicate", {}, ASK, "unknown", ASK],
  ["local_path", "run", {}, ASK, "unknown", ASK],
  ["git", "install", {}, ASK, "unknown", ASK],
  ["other", "install", {}, ASK, "unknown", ASK],
  ["package", "read", { wasLookedUp: true, isMalicious: true }, "deny", "deny", "deny"],
  ["url", "connect", { isMalicious: true, ...found("warn") }, "deny", "deny", "deny"],
])("a %s to %s, with %j, is %s", (kind, action, more, verdict, raised, enforce) => {
  expect(advise({ ...nothing, kind, action, ...more })).toMatchObject({ verdict, raised, enforce });
});

test("adding a finding never lowers a verdict", () => {
  const finding = fc.record({ level: fc.constantFrom(...LEVELS) });
  const grounds = fc.record({
    kind: fc.constantFrom(...TARGET_KINDS),
    action: fc.oneof(fc.constantFrom(null, "read", "connect", "install"), fc.string()),
    findings: fc.array(finding, { maxLength: 3 }),
    wasLookedUp: fc.boolean(),
    isMalicious: fc.boolean(),
  });
  const strictness = ["no_known_issues", "unknown", "warn", ASK, "deny"];
  expect(VERDICTS).not.toContain("allow");
  fc.assert(
    fc.property(grounds, finding, fc.nat(3), (given, more, at) => {
      const [before, after] = [given, { ...given, findings: given.findings.toSpliced(at, 0, more) }].map(
        advise,
      );
      for (const key of ["verdict", "raised"]) {
        expect(strictness.indexOf(after[key])).toBeGreaterThanOrEqual(strictness.indexOf(before[key]));
      }
      expect(strictness.indexOf(after.verdict)).toBeGreaterThanOrEqual(strictness.indexOf(after.raised));
    }),
    { seed: 9, numRuns: 2000 },
  );
});

test.each([
  "read",
  "Read-only",
  "readOnly",
  "inspect the MCP server",
  "list its tools",
  "review and compare",
  "I just want to look at this server",
  "read about it",
  "fetch the tool list",
  "read the server's documentation",
  "check whether it is safe",
])("%j only reads", (action) => expect(isReadOnlyAction(action)).toBe(true));

test.each([
  ...[null, "", " ", "connect", "add_to_config", "addToConfig", "verbinden", "spread", "ready", "not read"],
  ...["read then install", "check before connecting", "read; run", "read and do it", "read-write"],
  ...["read files from this MCP server", "fetch the weather", "search", "search the docs", "fetch this URL"],
  ...["list my invoices", "read from it", "review the code", "check my mail", "list tools and read a file"],
  ...["review to use it", "read \u0441onnect", "read con\u200bnect"],
])("%j needs a human", (action) => expect(isReadOnlyAction(action)).toBe(false));

test("a change stays in the pin, and adds up with another in the same week", () => {
  let pin = null;
  const see = (day, tools) => {
    const step = followPin(pin, tools, new Date(day * DAY).toISOString());
    pin = step.pin;
    const { status, added, changed, removed } = step.news;
    return [status, added, changed, removed];
  };
  expect(see(0, { a: "1", b: "1", c: "1" })).toEqual(["first_seen", [], [], 0]);
  expect(see(1, { c: "1", b: "1", a: "1" })).toEqual(["unchanged", [], [], 0]);
  expect(see(2, { a: "2", b: "1", d: "1" })).toEqual(["changed", ["d"], ["a"], 1]);
  expect(see(3, { a: "2", b: "1", d: "1" })).toEqual(["changed_earlier", ["d"], ["a"], 1]);
  expect(see(4, { a: "2", b: "2", d: "1" })).toEqual(["changed", ["d"], ["b", "a"], 1]);
  expect(see(20, { a: "2", b: "2", d: "2" })).toEqual(["changed", [], ["d"], 0]);
  pin = { ...pin, recipe: TOOLS_RECIPE + 1 };
  expect(see(21, { a: "3" })).toEqual(["first_seen", [], [], 0]);
});
