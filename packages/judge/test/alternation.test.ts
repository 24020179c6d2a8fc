import { tool } from "@mcp-trust/testkit/mcp";
import { expect, test } from "vitest";
import { charging, live, play, whole } from "./rounds.ts";

const VERSIONS = {
  A: () => live([tool("a")]),
  B: () => live([tool("a", "Runs it twice.")]),
  C: () => live([tool("a", "Runs it later.")]),
  D: () => live([tool("a"), tool("delete_all")]),
  I: () => live([tool("a")], { instructions: "Ask first." }),
  M: () => live([tool("a")], { capabilities: { prompts: {} } }),
  X: () => live([tool("a", "Runs it twice.", { icons: [] })], { instructions: "Ask first." }),
  // A third list in the first read alone.
  T: () => live([tool("a"), tool("delete_all")], { confirmingList: whole([tool("a")]) }),
};
const judged = (letters) => play([...letters].map((letter) => VERSIONS[letter]()));
const marks = (rounds) =>
  rounds.map(({ events: [event] }) => (!event ? "." : event.facts.alternating ? "a" : "e")).join("");

test.each([
  ["two lists", "AB".repeat(12), ".eea".padEnd(24, ".")],
  ["replicas picked at random", "ABBAAAAABABBBBBA", ".e.e....a......."],
  ["a third list", "ABABABCC", ".eea..e."],
  ["a third list in one read", "ABABABT", ".eea..e"],
  ["a change for review", "ADADADAD", ".eea.a.a"],
  ["instructions", "AIAIAIAI", ".eea...."],
  ["capabilities", "AMAMAMAM", ".eea...."],
  ["all three at once", "AXAXAXAX", ".eea...."],
  ["a change after a calm week", `ABAB${"B".repeat(28)}A`, `.eea${".".repeat(28)}e`],
])("alternation: %s", (_, letters, expected) => {
  expect(marks(judged(letters))).toBe(expected);
});

test("it is said in an event that changes to metadata have joined", () => {
  expect(judged("AXAX")[3].events[0].sentence).toMatch(
    /^It alternates between two versions: The description/,
  );
});

test("the verdict holds the current list, and a finding says that it alternates", () => {
  const [first, , , , last] = judged("ABABA").map(({ verdict }) => verdict);
  expect(last.tools.digest).toBe(first.tools.digest);
  expect(last.findings.find(({ id }) => id === "tool_definitions_unstable").message).toContain("alternates");
});

test.each([
  [
    "a payee made for each request",
    [
      ["a", "b"],
      ["c", "d"],
      ["e", "f"],
    ],
    "...",
  ],
  [
    "one that begins to vary",
    [
      ["a", "a"],
      ["b", "c"],
      ["d", "e"],
    ],
    ".e.",
  ],
  [
    "a pool of two",
    [
      ["a", "b"],
      ["a", "a"],
      ["b", "b"],
      ["b", "a"],
    ],
    "....",
  ],
  ["a second request that failed", [["a", "b"], ["c"], ["d", "e"]], "..."],
  ["one that settles on another", [["a", "b"], ["c", "c"], ["c"]], ".e."],
  [
    "a swap",
    [
      ["a", "a"],
      ["b", "b"],
      ["a", "a"],
    ],
    ".ee",
  ],
  [
    "another price while it varies",
    [
      ["a", "b"],
      ["c", "d", { amount: "9" }],
    ],
    ".e",
  ],
])("payments: %s", (_, rounds, expected) => {
  expect(marks(play(rounds.map((round) => charging(...round))))).toBe(expected);
});
