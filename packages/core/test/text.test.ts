import { expect, test } from "vitest";
import { clip, formatDuration, parseDuration, storable, visible } from "../src/index.ts";

test("hostile text is shown as one plain line, and stored without NUL or a lone surrogate", () => {
  expect(visible("a\x1b[2J\n\u202eb\ud800")).toBe("a<U+001B>[2J<U+000A><U+202E>b<U+D800>");
  expect(storable("a\0\ud800😀")).toBe("a\ufffd\ufffd😀");
  expect(clip("a😀😀", 3)).toBe("a…");
});

test("durations", () => {
  expect(["150ms", "1.5s", "6H", "5", "-1s", "1h30m"].map(parseDuration)).toEqual([
    150,
    1500,
    21_600_000,
    null,
    null,
    null,
  ]);
  expect([0, 150, 59_600, 7_500_000].map(formatDuration)).toEqual(["0s", "150ms", "1m", "2h 5m"]);
});
