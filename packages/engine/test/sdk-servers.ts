import { randomUUID } from "node:crypto";
import { officialSdk } from "@mcp-trust/testkit/official-sdk";
import { send } from "@mcp-trust/testkit/server";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test } from "vitest";
import { probe, probeUrl } from "./helpers.ts";

const register = (server) =>
  server.registerTool("tides", { description: "Tide times." }, () => ({ content: [] }));
const openSessions = new Map();

async function connected(transport) {
  const server = new McpServer({ name: "v1", version: "1.0.0" });
  register(server);
  await server.connect(transport);
  return transport;
}

async function stateless({ req, res, rpc }) {
  await (await connected(new StreamableHTTPServerTransport({}))).handleRequest(req, res, rpc);
}

async function stateful({ req, res, rpc, headers }) {
  const transport =
    openSessions.get(headers["mcp-session-id"]) ??
    (await connected(
      new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => openSessions.set(id, transport),
        onsessionclosed: (id) => openSessions.delete(id),
      }),
    ));
  await transport.handleRequest(req, res, rpc);
}

async function sse(call) {
  const session = openSessions.get(call.url.searchParams.get("sessionId"));
  if (call.verb !== "GET")
    return session ? session.handlePostMessage(call.req, call.res, call.rpc) : send(call, 404);
  const transport = new SSEServerTransport("/messages", call.res);
  openSessions.set(transport.sessionId, transport);
  call.res.on("close", () => openSessions.delete(transport.sessionId));
  await connected(transport);
}

test.each([
  ["1.x, stateful", stateful, "legacy", "2025-11-25"],
  ["1.x, stateless", stateless, "legacy", "2025-11-25"],
  ["1.x, HTTP+SSE", sse, "sse", "2025-11-25"],
  ["2.x, both eras", officialSdk(register), "modern", "2026-07-28"],
  ["2.x, modern only", officialSdk(register, "reject"), "modern", "2026-07-28"],
])("a server on SDK %s is live", async (_, handler, dialect, protocolVersion) => {
  const first = await probe(handler);
  const second = await probeUrl(first.url, { target: { dialect, toolsDigest: first.hashed.digest } });
  for (const seen of [first, second]) {
    expect([seen.state, seen.list.tools[0].name]).toEqual(["live", "tides"]);
    expect(seen.handshake).toMatchObject({ dialect, protocolVersion, serverInfo: { version: "1.0.0" } });
    expect(seen.verdict.findings.filter(({ level }) => level !== "info")).toEqual([]);
  }
  await expect.poll(() => openSessions.size).toBe(0);
});
