import { runRule } from "@mcp-trust/core";
import { expect, test } from "vitest";

/**
 * Tests rules by rows of `[id, outcome, facts]`, and fails when a rule lacks a row that fails it or one
 * that does not.
 */
export function testRules(rules, rows) {
  test.each(rows)("%#: %s is %s", (id, status, facts) => {
    const rule = rules.find((one) => one.id === id);
    const outcome = runRule(rule, facts);
    expect(outcome).toMatchObject({ status });
    expect(outcome.crashed).toBeUndefined();
  });

  test.each(rules.map(({ id }) => id))("%s has a row that fails it, and one that does not", (id) => {
    const failures = rows.filter((row) => row[0] === id).map(([, status]) => status === "fail");
    expect(new Set(failures)).toEqual(new Set([true, false]));
  });
}

/** For each rule, a row in which it passes these facts. */
export const allPass = (rules, facts) => rules.map(({ id }) => [id, "pass", facts]);
