import { tryParseJson } from "@mcp-trust/core";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import type { Handler } from "./server.ts";

/** A server on the official SDK, version 2: both eras, or with `legacy: "reject"` the modern one alone. */
export function officialSdk(
  register: (server: McpServer) => void,
  legacy: "stateless" | "reject" = "stateless",
): Handler {
  const factory = (): McpServer => {
    const server = new McpServer({ name: "official-sdk", version: "1.0.0" });
    register(server);
    return server;
  };
  const handler = toNodeHandler(createMcpHandler(factory, { legacy }));
  return ({ req, res, body }) => handler(req, res, tryParseJson(body));
}
