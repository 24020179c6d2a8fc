import {
  CACHE_CONTROL,
  CARD_TYPE,
  CATALOG_PATH,
  CATALOG_TYPE,
  CORS_HEADERS,
  SCHEMA_URL,
} from "@mcp-trust/card";
import type { Json, JsonObject } from "@mcp-trust/core";
import { type Handler, send } from "./server.ts";

/** A valid card, of a server at this URL. */
export function serverCard(endpoint: string, more: JsonObject = {}): JsonObject {
  const remotes = [{ type: "streamable-http", url: endpoint }];
  const about = { name: "localhost.test/tides", version: "1.0.0", description: "Tide tables." };
  return { $schema: SCHEMA_URL, ...about, remotes, ...more };
}

/** An entry with a URL, or with the card inline. */
export function cardEntry(card: string | JsonObject, name = "tides"): JsonObject {
  const place: JsonObject = typeof card === "string" ? { url: card } : { data: card };
  return { identifier: `urn:air:test.localhost:${name}`, type: CARD_TYPE, ...place };
}

/** Serves a card as the specification asks. A header that is null is left out. */
export function hostedCard(card: Json, changes: Record<string, string | null> = {}): Handler {
  const all = {
    ...CORS_HEADERS,
    "Content-Type": CARD_TYPE,
    "Cache-Control": CACHE_CONTROL,
    ETag: '"1"',
    ...changes,
  };
  const headers = Object.fromEntries(
    Object.entries(all).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
  return (call) => {
    if (call.verb === "OPTIONS") return send(call, 204, "", headers);
    if (call.headers["if-none-match"] === '"1"') return send(call, 304, "", headers);
    send(call, 200, JSON.stringify(card), headers);
  };
}

export function hostedCatalog(entries: Json[], more: JsonObject = {}): Handler {
  return (call) =>
    send(call, 200, JSON.stringify({ specVersion: "0.9", entries, ...more }), {
      "content-type": CATALOG_TYPE,
    });
}

export const WELL_KNOWN = CATALOG_PATH;

/** By path, with 404 for any other. The routes are asked for at each request, with the origin. */
export function routes(table: (origin: string) => Record<string, Handler | undefined>): Handler {
  return (call) => {
    const handler = table(call.url.origin)[call.url.pathname];
    return handler ? handler(call) : send(call, 404);
  };
}
