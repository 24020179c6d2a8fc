// The whole `check` process against an empty Node process, fifty URLs against one, and hostile schemas by size.
import { pause } from "@mcp-trust/core";
import { DEFINITION_RULES, findingsOf } from "@mcp-trust/judge";
import { officialSdk } from "@mcp-trust/testkit/official-sdk";
import { serve } from "@mcp-trust/testkit/server";
import { atMost, COMMAND, child, median, type Usage, used } from "./lib/measure.ts";

const RUNS = 31;
const env = { MCP_TRUST_ONLY_NET: "127.0.0.1/32" };
const sdk = officialSdk((server) => {
  for (const name of ["tides", "winds", "moon"]) {
    server.registerTool(name, { description: `Looks up the ${name}.` }, () => ({ content: [] }));
  }
});

const server = await serve(sdk, { keepsLog: false });
const check = [COMMAND, "check", server.url()];
for (let warmUp = 0; warmUp < 5; warmUp++) await used(check, env);
const [ours, empty]: [Usage[], Usage[]] = [[], []];
for (let run = 0; run < RUNS; run++) {
  ours.push(await used(check, env));
  // The module that reports usage, and nothing else: it is loaded on both sides.
  empty.push(await used([child("usage")], env));
}
server.close();
for (const [label, key] of [
  ["wall time", "wallMs"],
  ["CPU time", "cpuMs"],
] as const) {
  const [check = 0, floor = 0] = [ours, empty].map((runs) => median(runs.map((usage) => usage[key])));
  console.log(`${label}: check ${Math.round(check)} ms, empty Node ${Math.round(floor)} ms`);
  atMost(`${label} against an empty Node process`, check / floor, 4.5);
}

// Each answer takes 100 ms, as over a real network. In turn, fifty would take fifty times as long.
const distant = await serve((call) => pause(100).then(() => sdk(call)), { keepsLog: false });
const urls = Array.from({ length: 50 }, (_, n) => distant.url("/mcp", `host-${n}.localhost`));
const one = await used([COMMAND, "check", ...urls.slice(0, 1)], env);
const fifty = await used([COMMAND, "check", ...urls], env);
distant.close();
atMost("fifty hosts against one", fifty.wallMs / one.wallMs, 10);

/** Wide, with long lists that must be distinct, and references to resolve. */
function cpuMsForSchema(size: number): number {
  const names = Array.from({ length: size }, (_, n) => `p${n}`);
  const properties = Object.fromEntries(names.map((name) => [name, { $ref: `#/properties/${name}` }]));
  const tools = [{ name: "wide", inputSchema: { type: "object", properties, required: names, enum: names } }];
  const before = process.cpuUsage();
  findingsOf(DEFINITION_RULES, { tools, complete: true, protocolVersion: null, serverName: null });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
const [small = 0, large = 0] = [10_000, 100_000].map((size) =>
  median([1, 2, 3].map(() => cpuMsForSchema(size))),
);
atMost("a schema ten times as large", large / small, 20);
