// One look at 200 pinned servers, against the least time that ten probes at once allow.
import { join } from "node:path";
import { pause } from "@mcp-trust/core";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { serve } from "@mcp-trust/testkit/server";
import { atMost, COMMAND, median, scratchFolder, type Usage, used } from "./lib/measure.ts";
import { toolsFor } from "./lib/world.ts";

const SERVERS = 200;
const DISTANCE_MS = 50;
const AT_ONCE = 10;
const RUNS = 3;

let requests = 0;
const sites = await serve(
  async (call) => {
    requests++;
    await pause(DISTANCE_MS);
    plainMcp({ tools: call.method === "tools/list" ? toolsFor(call.url.hostname, 20) : [] })(call);
  },
  { keepsLog: false },
);
const urls = Array.from({ length: SERVERS }, (_, n) => sites.url("/mcp", `host-${n}.localhost`));
const folder = scratchFolder();
const lock = ["--baseline", join(folder, "lock.json")];
const env = { MCP_TRUST_ONLY_NET: "127.0.0.1/32", MCP_TRUST_SLACK: sites.url("/slack") };
await used([COMMAND, "baseline", ...urls, ...lock], env);

requests = 0;
const looks: Usage[] = [];
for (let run = 0; run < RUNS; run++)
  looks.push(await used([COMMAND, "watch", "--once", "--state", join(folder, "state.json"), ...lock], env));
sites.close();

// A probe sends one request at a time.
const allowedMs = (requests / RUNS / AT_ONCE) * DISTANCE_MS;
const wallMs = median(looks.map((look) => look.wallMs));
console.log(`${requests / RUNS} requests in ${Math.round(wallMs)} ms; politeness allows ${allowedMs} ms`);
atMost("a look against what politeness allows", wallMs / allowedMs, 1.5);
atMost("peak memory in MB", Math.max(...looks.map((look) => look.peakMb)), 200);
