// `check` on 100 saved lists of 1 MB, with a heap of 256 MB. It fails if the heap runs out.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, scratchFolder, used } from "./lib/measure.ts";
import { toolsFor } from "./lib/world.ts";

const folder = scratchFolder();
const files = Array.from({ length: 100 }, (_, n) => {
  const path = join(folder, `${n}.json`);
  writeFileSync(path, JSON.stringify({ tools: toolsFor(`list ${n}`, 1800) }, null, 2));
  return path;
});
const { peakMb, cpuMs } = await used(["--max-old-space-size=256", COMMAND, "check", ...files], {
  MCP_TRUST_REGISTRY: "",
  MCP_TRUST_ONLY_NET: "127.0.0.1/32",
});
console.log(`ok   peak memory ${Math.round(peakMb)} MB, CPU ${Math.round(cpuMs / 1000)} s`);
