// The Server Cards and the A2A agent card that the demo's hosts publish.
import { CACHE_CONTROL, CARD_TYPE, CORS_HEADERS, SCHEMA_URL } from "@mcp-trust/card";
import type { JsonObject } from "@mcp-trust/core";
import { Hono } from "hono";
import { etag } from "hono/etag";

function serverCard(label: string, description: string, requestUrl: string): JsonObject {
  const remotes = [{ type: "streamable-http", url: new URL("/mcp", requestUrl).href }];
  return { $schema: SCHEMA_URL, name: `localhost.demo/${label}`, version: "1.0.0", description, remotes };
}

/** It gains a skill once it has been read. */
function agentCard(requestUrl: string, isFirst: boolean): JsonObject {
  const plan = { id: "plan", name: "Plan a passage", description: "Picks a time to leave.", tags: ["tides"] };
  const berth = { id: "berth", name: "Find a berth", description: "Lists free berths.", tags: ["harbours"] };
  const url = new URL("/a2a", requestUrl).href;
  return {
    name: "Tide planner",
    description: "Plans a passage around the tides.",
    version: "1.0.0",
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: false },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: isFirst ? [plan] : [plan, berth],
  };
}

/** Routes of the form `/label/path`. The Server Card of `tides` is as it should be; browsers cannot read that of `atlas`. */
export function cardRoutes(): Hono {
  const headers = { ...CORS_HEADERS, "Content-Type": CARD_TYPE, "Cache-Control": CACHE_CONTROL };
  let agentCardReads = 0;
  return new Hono()
    .get("/tides/.well-known/agent-card.json", ({ req }) =>
      Response.json(agentCard(req.url, ++agentCardReads === 1)),
    )
    .options("/tides/mcp/server-card", (c) => c.body(null, 204, headers))
    .get("/tides/mcp/server-card", etag(), (c) =>
      c.body(JSON.stringify(serverCard("tides", "Tide tables.", c.req.url)), 200, headers),
    )
    .get("/atlas/mcp/server-card", ({ req }) => Response.json(serverCard("atlas", "Finds places.", req.url)));
}
