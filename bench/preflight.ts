// POST /v1/preflight on the embedded index: a listed endpoint against a live probe, and servers that stall.
import { pause } from "@mcp-trust/core";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { Product, siteOf } from "@mcp-trust/testkit/product";
import { type Handler, serve } from "@mcp-trust/testkit/server";
import { atMost, median } from "./lib/measure.ts";
import { startWorld, toolsFor } from "./lib/world.ts";

const RUNS = 31;
const world = await startWorld({ endpoints: 400, toolsEach: 20 });
const product = new Product({ ...world.env, MCP_TRUST_PREFLIGHT_PER_CALLER: "1000" }, { hasDataDir: false });
await product.must(["crawl"]);
const route = new URL("/v1/preflight", await siteOf(product.start(["serve"])));

async function msToAnswer(target: string, source: string): Promise<number> {
  const startedAt = performance.now();
  const answer = await (await fetch(route, { method: "POST", body: JSON.stringify({ target }) })).text();
  if (!answer.includes(`"source":"${source}"`)) throw new Error(`not from the ${source}: ${answer}`);
  return performance.now() - startedAt;
}

try {
  const mcp = plainMcp({ tools: toolsFor("distant", 20) });
  // Only its answers are delayed. Over a real network the connection would cost round trips too.
  const distant = await serve((call) => pause(50).then(() => mcp(call)), { keepsLog: false });
  const [listed, live]: [number[], number[]] = [[], []];
  for (const [run, url] of world.urls.slice(0, RUNS).entries()) {
    listed.push(await msToAnswer(url, "index"));
    live.push(await msToAnswer(distant.url("/mcp", `host-${run}.localhost`), "live"));
  }
  distant.close();
  console.log(`from the index ${median(listed).toFixed(1)} ms, live ${Math.round(median(live))} ms`);
  atMost("an answer from the index against a live probe", median(listed) / median(live), 0.1);

  const stalling: Record<string, Handler> = {
    "never answers": () => {},
    "takes 2 s over each answer": (call) => pause(2000).then(() => mcp(call)),
    "opens a session and stalls": (call) => {
      if (call.method !== "initialize") return;
      call.res.setHeader("mcp-session-id", "session");
      mcp(call);
    },
  };
  for (const [at, [label, handler]] of Object.entries(stalling).entries()) {
    const server = await serve(handler, { keepsLog: false });
    const ms = await msToAnswer(server.url("/mcp", `slow-${at}.localhost`), "live");
    server.close();
    atMost(`seconds for a server that ${label}`, ms / 1000, 8.5);
  }
} finally {
  await product.close();
  world.close();
}
