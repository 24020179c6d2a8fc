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
  const handler = createMcpHandler(factory, { legacy });
  return async ({ url, verb, headers, body, res }) => {
    const fields = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
    const response = await handler.fetch(
      new Request(url, { method: verb, headers: fields, body: body || undefined }),
    );
    res.writeHead(response.status, Object.fromEntries(response.headers));
    for await (const chunk of response.body ?? []) res.write(chunk);
    res.end();
  };
}
