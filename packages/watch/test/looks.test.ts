import { expect, test } from "vitest";
import { followLook } from "../src/sources/looks.ts";
import { emptyState } from "../src/state.ts";

const pin = { id: "a", url: "", state: "live", tools: [{ name: "t" }] };
const same = { notMeasured: null, severity: null, changes: [] };
const failing = (fault?) => ({ ...same, notMeasured: "It failed.", fault });
const [silent, broken, ours] = [failing("timeout"), failing(), failing("ours")];
const changed = (description, severity = "review", more = {}) => ({
  ...same,
  severity,
  changes: [{ severity, sentence: description, tool: "t", pointer: "/description" }],
  seen: { ...pin, tools: [{ name: "t", description }], ...more },
});
const [one, other] = [changed("one"), changed("other")];
const times = (count, result) => Array(count).fill(result);

/** Each look is a result for each server. Gives the notices of each look. */
function told(looks, floor = "wording") {
  const state = emptyState();
  return looks.map((results) => {
    const sightings = [results].flat().map((result, n) => {
      return { id: `s${n}`, name: `s${n}`, url: `s${n}`, host: `s${n}`, pin, result };
    });
    return followLook(state, sightings, floor)
      .map(({ type, data }) => `${type} ${data.url ?? "us"}`)
      .join();
  });
}

test.each([
  ["a change is told once", [same, one, one], ["", "changed s0", ""]],
  ["each new state is told", [one, other, one, other], ["changed s0", "changed s0", "", ""]],
  ["a change that comes back is told again", [one, same, one], ["changed s0", "", "changed s0"]],
  ["an outage does not repeat a change", [one, silent, one], ["changed s0", "", ""]],
  ["a mild change is not told", [changed("x", "cosmetic")], [""]],
  [
    "a tool that never reads the same is one state",
    ["12:00", "12:15"].map((time) => changed(time, "wording", { unstableTools: ["t"] })),
    ["changed s0", ""],
  ],
  [
    "a change below the floor makes no new state",
    [one, { ...one, changes: [...one.changes, ...changed("3 pages", "cosmetic").changes] }],
    ["changed s0", ""],
  ],
  ["single failures are not told", [silent, same, broken, same], ["", "", "", ""]],
  ["an outage is told once", [silent, broken, silent, same, same], ["", "down s0", "", "recovered s0", ""]],
  ["it comes back changed", [silent, silent, one], ["", "down s0", "recovered s0,changed s0"]],
  ["our proxy fails for a sole server", [ours, ours, same], ["", "down us", "recovered us"]],
  [
    "forty silent servers are our outage",
    [...times(3, times(40, silent)), times(40, same)],
    ["", "down us", "", "recovered us"],
  ],
  [
    "those that answer in our outage are still compared",
    times(2, [one, ...times(5, silent)]),
    ["changed s0", "down us"],
  ],
  ["a few silent servers are their own", times(2, [silent, silent, same]), ["", "down s0,down s1"]],
  ["servers that answer wrongly are their own", times(2, [broken, broken]), ["", "down s0,down s1"]],
  [
    "a long-dead server does not make the next failure ours",
    [...times(2, [silent, same]), ...times(2, [silent, silent])],
    ["", "down s0", "", "down s1"],
  ],
])("%s", (_, looks, expected) => {
  expect(told(looks)).toEqual(expected);
});
