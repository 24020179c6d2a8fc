import { expect, test } from "vitest";
import { NameSet } from "../src/index.ts";

test("a set of names holds each once as it grows, and no other", () => {
  const names = Array.from({ length: 4000 }, (_, n) => `io.example/${n}`);
  const even = names.filter((_, n) => n % 2 === 0);
  const set = new NameSet();
  for (const name of [...even, ...even]) set.add(name);
  expect([set.size, names.filter((name) => set.has(name))]).toEqual([2000, even]);
});
