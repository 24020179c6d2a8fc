import fc from "fast-check";
import { expect, test } from "vitest";
import { type WordEdit, wordDiff } from "../src/index.ts";

const MARKS = { same: ["", ""], added: ["{+", "+}"], removed: ["[-", "-]"] };
const marked = (edits: WordEdit[]): string => edits.map(({ op, text }) => MARKS[op].join(text)).join("");
const sideWithout = (edits: WordEdit[], other: string): string =>
  edits.map(({ op, text }) => (op === other ? "" : text)).join("");

test.each([
  ["Reads a file.", "Reads any file.", "Reads [-a-]{+any+} file."],
  ["Reads a file", "Reads a file, fast", "Reads a file{+, fast+}"],
  ["Mail bob@a.com now", "Mail eve@b.com now", "Mail [-bob@a.com-]{+eve@b.com+} now"],
  ["one two three four", "one 2 3 four", "one [-two three-]{+2 3+} four"],
  ["读取文件", "删除文件", "[-读取-]{+删除+}文件"],
  ["", "New", "{+New+}"],
])("%j to %j", (before, after, expected) => {
  expect(marked(wordDiff(before, after))).toBe(expected);
});

test("the parts join to the old and the new text", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "b", " ", ". ", "\n", "\0", "\ud800", "😀", "文"),
    size: "medium",
  });
  const property = fc.property(text, text, (before, after) => {
    const edits = wordDiff(before, after);
    expect([sideWithout(edits, "added"), sideWithout(edits, "removed")]).toEqual([before, after]);
    expect(edits.every((edit) => edit.text !== "")).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a long text with too many edits is compared by sentence", () => {
  const filler = (word: string): string => `${`${word} `.repeat(20_000)}end. `;
  const edits = wordDiff(`${filler("a")}Kept. ${filler("b")}`, `${filler("c")}Kept. ${filler("d")}`);
  expect(edits.map((edit) => edit.op)).toEqual(["removed", "added", "same", "removed", "added", "same"]);
});
