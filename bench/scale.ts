// Time per endpoint and peak memory, at 6,500 and 65,000 endpoints, on the embedded database.
import { join } from "node:path";
import { atMost, COMMAND, child, scratchFolder, type Usage, used } from "./lib/measure.ts";
import { startWorld } from "./lib/world.ts";

async function measureAt(endpoints: number): Promise<Map<string, Usage>> {
  const folder = scratchFolder();
  const world = await startWorld({ endpoints, toolsEach: 5 });
  const env = { ...world.env, MCP_TRUST_DATA_DIR: join(folder, "data") };
  await used([COMMAND, "status"], env);
  const startUp = await used([COMMAND, "status"], env);
  const steps = {
    import: [child("import-only")],
    crawl: [COMMAND, "crawl"],
    export: [COMMAND, "export", join(folder, "site")],
  };
  const perEndpoint = new Map<string, Usage>();
  for (const [step, args] of Object.entries(steps)) {
    const usage = await used(args, env);
    const [wallMs, cpuMs] = [
      (usage.wallMs - startUp.wallMs) / endpoints,
      (usage.cpuMs - startUp.cpuMs) / endpoints,
    ];
    console.log(
      `${endpoints} ${step}: ${wallMs.toFixed(2)} ms each (CPU ${cpuMs.toFixed(2)}), peak ${Math.round(usage.peakMb)} MB`,
    );
    perEndpoint.set(step, { ...usage, wallMs, cpuMs });
  }
  world.close();
  return perEndpoint;
}

const [small, large] = [await measureAt(6500), await measureAt(65_000)];
for (const [step, usage] of large) {
  atMost(`${step}, growth of time per endpoint`, usage.wallMs / (small.get(step)?.wallMs ?? 0), 1.2);
  atMost(`${step}, peak MB`, usage.peakMb, 1500);
}
