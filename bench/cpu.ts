// CPU per probe of a quiet round, storing included, against bare undici sending the same requests.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { atMost, COMMAND, child, median, scratchFolder, used } from "./lib/measure.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = Number(process.env.ENDPOINTS ?? 2000);
const folder = scratchFolder();
const world = await startWorld({ endpoints: ENDPOINTS, toolsEach: 20, tlsIn: folder });
const env = { ...world.env, MCP_TRUST_DATA_DIR: join(folder, "data") };

async function bare(urls: string[]): Promise<number> {
  writeFileSync(join(folder, "urls.json"), JSON.stringify(urls));
  return (await used([child("bare-undici"), join(folder, "urls.json")], env)).cpuMs;
}

async function crawl(interval: string): Promise<number> {
  return (await used([COMMAND, "crawl", "--interval", interval], env)).cpuMs;
}

await used([child("import-only")], env);
const first = await crawl("6h");
// Starting up is no part of a probe: it is what each side uses when it has nothing to do.
const [ourStart, bareStart] = [await crawl("6h"), await bare([])];
const [ours, floor]: [number[], number[]] = [[], []];
for (let run = 0; run < 3; run++) {
  ours.push(((await crawl("0s")) - ourStart) / ENDPOINTS);
  floor.push(((await bare(world.urls)) - bareStart) / ENDPOINTS);
}
world.close();
const ms = (value: number): string => `${value.toFixed(1)} ms`;
console.log(
  `per probe: bare ${ms(median(floor))}, quiet round ${ms(median(ours))}, first sight ${ms((first - ourStart) / ENDPOINTS)}`,
);
atMost("CPU against bare undici", median(ours) / median(floor), 1.8);
