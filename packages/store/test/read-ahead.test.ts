import { expect, test } from "vitest";
import { readInSlices } from "../src/index.ts";

test("one slice is read ahead and no more, and its failure comes after the items before it", async () => {
  const asked: number[] = [];
  const seen: [item: number, keysAsked: number][] = [];
  const read = async (keys: number[]): Promise<number[]> => {
    asked.push(...keys);
    if (keys.includes(5)) throw new Error("down");
    return keys;
  };
  const readAll = async (): Promise<void> => {
    for await (const item of readInSlices([1, 2, 3, 4, 5, 6, 7], 2, read)) seen.push([item, asked.length]);
  };
  await expect(readAll()).rejects.toThrow("down");
  expect(seen.join(" ")).toBe("1,4 2,4 3,6 4,6");
});
