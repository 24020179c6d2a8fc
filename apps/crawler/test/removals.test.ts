import { DAY } from "@mcp-trust/core";
import { expect, test } from "vitest";
import { namesToHold } from "../src/import/removals.ts";

const absent = (count, { days = null, wasDeleted = false } = {}) =>
  Array.from({ length: count }, (_, n) => ({
    name: `a/${days}-${n}`,
    wasDeleted,
    heldMs: days && days * DAY,
  }));

test.each([
  { when: "20 of 40 are absent", names: absent(20), of: 40, held: 0 },
  { when: "21 of 40 are", names: absent(21), of: 40, held: 21 },
  { when: "a tenth is", names: absent(100), of: 1000, held: 0 },
  { when: "over a tenth is", names: absent(101), of: 1000, held: 101 },
  { when: "they had been called deleted", names: absent(30, { wasDeleted: true }), of: 40, held: 0 },
  { when: "they have been for under 3 days", names: absent(30, { days: 2.9 }), of: 40, held: 30 },
  { when: "they have been for 3 days", names: absent(30, { days: 3 }), of: 40, held: 0 },
  { when: "more go on the third day", names: [...absent(30, { days: 3 }), ...absent(70)], of: 100, held: 70 },
  { when: "they are accepted at once", names: absent(30), of: 40, accepts: true, held: 0 },
  { when: "held ones are accepted", names: absent(30, { days: 1 }), of: 40, accepts: true, held: 0 },
  {
    when: "many more have gone than were accepted",
    names: [...absent(30, { days: 1 }), ...absent(70)],
    of: 100,
    accepts: true,
    held: 70,
  },
])("$held are held when $when", ({ names, of, accepts = false, held }) => {
  expect(namesToHold(names, of, accepts)).toHaveLength(held);
});
