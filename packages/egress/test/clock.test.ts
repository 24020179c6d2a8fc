import { serve } from "@mcp-trust/testkit/server";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { parseNetwork, Visit } from "../src/index.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] }));
afterEach(() => void vi.useRealTimers());

const run = (ms) => () => vi.advanceTimersByTime(ms);
/** Time passes with no tick, and then the overdue one fires. */
const stall = (ms) => () => {
  vi.setSystemTime(Date.now() + ms);
  vi.advanceTimersByTime(50);
};

test.each([
  ["no stall", [run(1600)], 1600],
  ["a stall while the server is busy anyway", [run(500), stall(400), run(650)], 1600],
  ["two of them in a row", [stall(400), stall(400), run(700)], 1600],
  ["a stall in which the answer may have come", [run(100), stall(900)], 150],
  ["one of each", [stall(400), run(100), stall(900)], 600],
  ["a sleeping machine", [run(100), stall(3_600_000), run(200)], 350],
  ["a wall clock set back", [run(100), stall(-5000), run(200)], 350],
])("latency with %s", async (_, steps, expected) => {
  const server = await serve(({ res }) => {
    for (const step of steps) step();
    res.end();
  });
  const visit = new Visit({ onlyNet: [parseNetwork("127.0.0.1/32")], userAgent: "test" });
  onTestFinished(() => [visit, server].map((one) => one.close()));
  const request = { method: "GET", signal: new AbortController().signal };
  expect((await visit.request(new URL(server.url()), request)).elapsedMs()).toBe(expected);
});
