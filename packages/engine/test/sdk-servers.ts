import { randomUUID } from "node:crypto";
import { send } from "@mcp-trust/testkit/server";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

export const register = (server) =>
  server.registerTool("tides", { description: "Tide times." }, () => ({ content: [] }));
export const openSessions = new Map();

async function connected(transport) {
  const server = new McpServer({ name: "v1", version: "1.0.0" });
  register(server);
  await server.connect(transport);
  return transport;
}

export async function stateless({ req, res, rpc }) {
  await (await connected(new StreamableHTTPServerTransport({}))).handleRequest(req, res, rpc);
}

export async function stateful({ req, res, rpc, headers }) {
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

export async function sse(call) {
  const session = openSessions.get(call.url.searchParams.get("sessionId"));
  if (call.verb !== "GET")
    return session ? session.handlePostMessage(call.req, call.res, call.rpc) : send(call, 404);
  const transport = new SSEServerTransport("/messages", call.res);
  openSessions.set(transport.sessionId, transport);
  call.res.on("close", () => openSessions.delete(transport.sessionId));
  await connected(transport);
}
