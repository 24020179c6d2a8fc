import type { Json } from "@mcp-trust/core";
import { describe, expect, test } from "vitest";
import { abridge, type Change, editKey, isAtLeast, worstSeverity } from "../../src/changes/index.ts";
import { diff, diffInput, diffParameter, diffText, object } from "./support.ts";

test("severities are ordered", () => {
  expect([worstSeverity([]), worstSeverity(["wording", "breaking"])]).toEqual(["cosmetic", "breaking"]);
  expect([isAtLeast("wording", "wording"), isAtLeast("wording", "additive")]).toEqual([true, false]);
});

describe("abridge", () => {
  test("leaves a small diff whole", () => {
    const changes = diffText("Reads a file", "Reads any file");
    expect(abridge(changes)).toEqual({ changes, cut: false });
  });

  test("keeps the ten worst", () => {
    const tools = Array.from({ length: 30 }, (_, index) => ({ name: `t${index}` }));
    const { changes, cut } = abridge(diff([], [...tools, { name: "wipe" }]).toReversed());
    expect([changes.length, changes[0]?.tool, cut]).toEqual([10, "wipe", true]);
  });

  test("keeps the edited words of a long text, with a little around them", () => {
    const filler = "word ".repeat(5000);
    const { changes, cut } = abridge(diffText(`${filler}old ${filler}`, `${filler}new ${filler}`));
    expect(changes[0]?.words?.map(({ text }) => text).join("|")).toMatch(/^….{40}\|old\|new\|.{39}…$/);
    expect(cut).toBe(true);
  });

  test.each(["\0", "\ud800", "文"])("stays within 4 KB and keeps a change for text full of %j", (char) => {
    const tool = (word: string): Json => {
      const name = char.repeat(900);
      const description = `${name} ${word.repeat(300)} same `.repeat(30);
      return { name, inputSchema: object({ [name]: { description } }) };
    };
    const { changes } = abridge(diff([tool(char)], [tool(`${char}x`)]));
    expect(changes.length).toBeGreaterThan(0);
    expect(Buffer.byteLength(JSON.stringify(changes))).toBeLessThanOrEqual(4096);
  });
});

describe("editKey", () => {
  const add = (name: string, others: string[]): Change[] => {
    const properties = Object.fromEntries(others.map((other) => [other, {}]));
    return diffInput(object(properties), object({ ...properties, [name]: {} }));
  };

  test.each<[string, Change[], Change[], boolean]>([
    [
      "one sentence after different texts",
      diffText("Tides.", "Tides. Cite us."),
      diffText("News", "News. Cite us."),
      true,
    ],
    [
      "one sentence before different texts",
      diffText("Use A.", "Use us. Use A."),
      diffText("B.", "Use us. B."),
      true,
    ],
    ["one parameter beside different ones", add("lang", ["a"]), add("lang", ["b", "c"]), true],
    [
      "one value in different enums",
      diffParameter({ enum: [1] }, { enum: [1, 9] }),
      diffParameter({ enum: [2] }, { enum: [9, 2] }),
      true,
    ],
    [
      "one edit, with and without a count",
      add("lang", []),
      [...add("lang", []), ...diffText("5 rows", "6 rows")],
      true,
    ],
    ["different sentences", diffText("A.", "A. Cite us."), diffText("A.", "A. Pay us."), false],
    ["an edit and its reversal", diffText("a cat", "a dog"), diffText("a dog", "a cat"), false],
    ["different parameters", add("lang", []), add("page", []), false],
    ["different tools", diff([], [{ name: "a" }]), diff([], [{ name: "b" }]), false],
  ])("%s", (_, one, other, isSame) => {
    expect(editKey(one)).toMatch(/^[0-9a-f]{16}$/);
    expect(editKey(one) === editKey(other)).toBe(isSame);
  });
});
