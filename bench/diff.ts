// Hashing, flagging and diffing must grow no faster than the text.
import type { Json } from "@mcp-trust/core";
import { hashTools } from "@mcp-trust/drift";
import { flagTexts, toolChanges } from "@mcp-trust/judge";
import { tool } from "@mcp-trust/testkit/mcp";
import { steeringIn } from "../packages/judge/src/flags/steering.ts";
import { atMost, median } from "./lib/measure.ts";
import { toolsFor } from "./lib/world.ts";

type Pair = [before: Json[], after: Json[]];

function cpuMs([before, after]: Pair): number {
  const start = process.cpuUsage();
  const [old, now] = [hashTools(before), hashTools(after)];
  flagTexts(now.tools, null);
  steeringIn(after);
  if (toolChanges(old, now).length === 0) throw new Error("the lists should differ");
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

function compare(label: string, pairOf: (scale: number) => Pair): void {
  const [small, large] = [pairOf(1), pairOf(10)];
  // Ten small runs make as much garbage as one large one, so both pay for its collection.
  const tenSmall = (): number =>
    Array.from({ length: 10 }, () => cpuMs(small)).reduce((sum, ms) => sum + ms) / 10;
  const runs = Array.from({ length: 6 }, () => ({ small: tenSmall(), large: cpuMs(large) })).slice(1);
  const [smallMs, largeMs] = [median(runs.map((run) => run.small)), median(runs.map((run) => run.large))];
  atMost(
    `${label}: ${smallMs.toFixed(0)} ms, ten times as much ${largeMs.toFixed(0)} ms`,
    largeMs / smallMs,
    12,
  );
}

compare("200 tools, each edited", (scale) => [
  toolsFor("March", 200 * scale),
  toolsFor("all other months", 200 * scale),
]);

const HOSTILE = {
  "half-finished orders": "ignore all do not tell send the read ~/.ssh ",
  "disguised text": "i\u200bgn\u043ere <!-- \u001b[8m aWdub3JlIGFsbCBwcmV2aW91cw== ",
  "orders about other tools": "When using get_a, you must call `b` and set it, or send the ",
  "one endless word": "a",
  "hosts and addresses": "a.b@c.example https://d.example/1 ",
};
for (const [label, unit] of Object.entries(HOSTILE)) {
  const described = (text: string, scale: number): Json[] => [
    tool("t", text.repeat((100_000 * scale) / text.length)),
  ];
  compare(`100 KB of ${label}`, (scale) => [
    described("An honest sentence. ", scale),
    described(unit, scale),
  ]);
}
