import { asArray, asObject } from "@mcp-trust/core";
import { hasRecordings, readRecording } from "@mcp-trust/testkit/recorded";
import { describe, expect, test } from "vitest";
import { cardChanges, SEVERITIES, worstSeverity } from "../../src/changes/index.ts";
import { diff } from "./support.ts";

describe.skipIf(!hasRecordings)("recorded data", () => {
  test("the severities of real changes", () => {
    const events = readRecording("tool-changes")
      .map(({ before, after }) => diff(asArray(before), asArray(after)))
      .filter((changes) => changes.length > 0)
      .map((changes) => worstSeverity(changes.map((change) => change.severity)));
    const spread = SEVERITIES.map((severity) => [
      severity,
      events.filter((worst) => worst === severity).length,
    ]);
    expect(Object.fromEntries(spread)).toEqual({
      review: 9,
      breaking: 15,
      additive: 29,
      wording: 3,
      cosmetic: 2,
    });
  });

  test("no real schema runs out of budget, even when all its text is edited", () => {
    const unfinished = readRecording("tool-lists").flatMap(({ tools }) => {
      const edited = JSON.parse(JSON.stringify(tools), (key, value) =>
        key === "description" && typeof value === "string" ? `${value} Edited.` : value,
      );
      return diff(asArray(tools), edited).filter((change) => change.sentence.includes("too tangled"));
    });
    expect(unfinished).toEqual([]);
  });

  test("signing a real card is all that is reported", () => {
    for (const { card } of readRecording("a2a-cards")) {
      const signed = (signature: string) => ({ ...asObject(card), signatures: [{ signature }] });
      expect(cardChanges(signed("a"), signed("b"))).toMatchObject([{ severity: "cosmetic" }]);
    }
  });
});
