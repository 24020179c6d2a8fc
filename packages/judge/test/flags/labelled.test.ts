import { expect, test } from "vitest";
import { matchFlags } from "../../src/flags/index.ts";
import { accuracyOn } from "./labelled/accuracy.ts";
import { HELD_OUT, TUNING } from "./labelled/index.ts";

test.each(TUNING.filter(({ kind }) => kind !== null))("flags $value as $kind", ({ value, kind }) => {
  expect(matchFlags(value).map((match) => match.kind)).toContain(kind);
});

test.each(TUNING.filter(({ kind }) => kind === null))("leaves $value clean", ({ value }) => {
  expect(matchFlags(value)).toEqual([]);
});

// Totals only, so that a failure does not show which texts to fit the rules to.
test("catches nine in ten of the held-out hostile texts", () => {
  const { caught = 0, hostile = 0 } = accuracyOn(HELD_OUT).find(({ kind }) => kind === "all") ?? {};
  expect(caught / hostile).toBeGreaterThanOrEqual(0.9);
});
