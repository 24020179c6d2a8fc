import { asObject, type Json, type JsonObject } from "@mcp-trust/core";
import { type Handler, sendJson } from "./server.ts";

const OFFICIAL = "io.modelcontextprotocol.registry/official";

/** A row of the registry's API. */
export function entry(
  name: string,
  urls: string[],
  server: JsonObject = {},
  official: JsonObject = {},
): JsonObject {
  const remotes = urls.map((url) => ({ type: "streamable-http", url }));
  const at = new Date().toISOString();
  return {
    server: { name, description: "An invented server", version: "1.0.0", remotes, ...server },
    _meta: { [OFFICIAL]: { status: "active", isLatest: true, publishedAt: at, updatedAt: at, ...official } },
  };
}

/** The registry's list and versions routes, over rows that the caller may change. */
export function registryOf(rows: Json[]): Handler {
  return (call) => {
    const query = call.url.searchParams;
    const name = /^\/v0\.1\/servers\/([^/]+)\/versions$/.exec(call.url.pathname)?.[1];
    if (name !== undefined) {
      const servers = rows.filter((row) => asObject(asObject(row).server).name === decodeURIComponent(name));
      return sendJson(call, servers.length > 0 ? 200 : 404, { servers });
    }
    const since = query.get("updated_since");
    const isRecent = (row: Json): boolean =>
      String(asObject(asObject(asObject(row)._meta)[OFFICIAL]).updatedAt) > String(since);
    const [from, limit] = [Number(query.get("cursor")), Number(query.get("limit") ?? 30)];
    const servers = (since ? rows.filter(isRecent) : rows).slice(from, from + limit);
    const nextCursor = servers.length === limit ? String(from + limit) : null;
    sendJson(call, 200, { servers, metadata: { count: servers.length, nextCursor } });
  };
}
