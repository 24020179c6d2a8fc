// A first export from the embedded database, whole and slim, against the first release's export of the same index.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildRelease, RELEASES } from "../release/releases.ts";
import { atMost, COMMAND, median, scratchFolder, used } from "./lib/measure.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = Number(process.env.ENDPOINTS ?? 5000);
/** What an index this small costs is start-up and the fixed pages, and is taken off. */
const FEW = 20;
const RUNS = Number(process.env.RUNS ?? 3);

interface Cost {
  cpuMs: number;
  wallMs: number;
  files: number;
}

const scratch = scratchFolder();
const released = join(buildRelease(RELEASES[0]?.commit ?? ""), COMMAND);

/** The same servers as each program stores them, so that neither export has to migrate. */
async function crawled(endpoints: number): Promise<Map<string, Record<string, string>>> {
  const world = await startWorld({ endpoints, toolsEach: 5 });
  const indexes = new Map<string, Record<string, string>>();
  for (const program of [released, COMMAND]) {
    const env = { ...world.env, MCP_TRUST_DATA_DIR: join(scratch, `data-${endpoints}-${indexes.size}`) };
    await used([program, "crawl"], env);
    indexes.set(program, env);
  }
  world.close();
  return indexes;
}

async function exportOnce(program: string, flags: string[], env: Record<string, string> = {}): Promise<Cost> {
  const folder = join(scratch, "site");
  const usage = await used([program, "export", folder, ...flags], env);
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  rmSync(folder, { recursive: true });
  return { ...usage, files: entries.filter((entry) => entry.isFile()).length };
}

const [small, large] = [await crawled(FEW), await crawled(ENDPOINTS)];
const kinds = [
  { name: "the release", program: released, flags: [], costs: [] as Cost[] },
  { name: "whole", program: COMMAND, flags: [], costs: [] as Cost[] },
  { name: "slim", program: COMMAND, flags: ["--slim"], costs: [] as Cost[] },
];
// In turns, so that other load on the machine falls on all alike.
for (let run = 0; run < RUNS; run++) {
  for (const { program, flags, costs } of kinds) {
    const fixed = await exportOnce(program, flags, small.get(program));
    const all = await exportOnce(program, flags, large.get(program));
    const each = (key: keyof Cost): number => (all[key] - fixed[key]) / (ENDPOINTS - FEW);
    costs.push({ cpuMs: each("cpuMs"), wallMs: each("wallMs"), files: each("files") });
  }
}

const [before, whole, slim] = kinds.map(({ name, costs }): Cost => {
  const typical = (key: keyof Cost): number => median(costs.map((cost) => cost[key]));
  const cost = { cpuMs: typical("cpuMs"), wallMs: typical("wallMs"), files: typical("files") };
  const [cpu, wall, files] = [cost.cpuMs, cost.wallMs, cost.files].map((value) => value.toFixed(2));
  console.log(
    `     ${name}, for each of ${ENDPOINTS} endpoints: ${wall} ms, ${cpu} ms of CPU, ${files} files`,
  );
  return cost;
}) as [Cost, Cost, Cost];
atMost("time of a whole export against the release's", whole.wallMs / before.wallMs, 0.5);
atMost("time of a slim export against the release's", slim.wallMs / before.wallMs, 0.5);
atMost("files of a slim export for each endpoint", slim.files, 3);
