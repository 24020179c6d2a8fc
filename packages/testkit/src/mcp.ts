import type { Json, JsonObject } from "@mcp-trust/core";
import { type Call, type Handler, send, sendJson } from "./server.ts";

export function tool(name: string, description = `Runs ${name}.`, more: JsonObject = {}): JsonObject {
  return { name, description, inputSchema: { type: "object" }, ...more };
}

export function resultFor({ rpc }: Call, result: Json): JsonObject {
  return { jsonrpc: "2.0", id: rpc.id ?? null, result };
}

export function errorFor({ rpc }: Call, code: number, message: string, data?: Json): JsonObject {
  return {
    jsonrpc: "2.0",
    id: rpc.id ?? null,
    error: { code, message, ...(data !== undefined && { data }) },
  };
}

export interface PlainServer {
  tools?: Json[];
  instructions?: string;
}

/** The reply of a server that knows `initialize` and `tools/list`. */
export function plainReply(
  call: Call,
  { tools = [tool("echo")], instructions }: PlainServer = {},
): JsonObject {
  if (call.method === "tools/list") return resultFor(call, { tools });
  if (call.method !== "initialize") return errorFor(call, -32601, "Method not found");
  return resultFor(call, {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "plain", version: "1.0.0" },
    ...(instructions && { instructions }),
  });
}

/** A stateless server of the handshake era. It reads `server` at each request, so that can change. */
export function plainMcp(server: PlainServer = {}): Handler {
  return (call) => {
    if (call.verb !== "POST") return send(call, call.url.pathname.startsWith("/.well-known/") ? 404 : 405);
    return call.rpc.id === undefined ? send(call, 202) : sendJson(call, 200, plainReply(call, server));
  };
}
