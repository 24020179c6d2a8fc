import {
  CACHE_CONTROL,
  CARD_TYPE,
  CATALOG_PATH,
  CATALOG_TYPE,
  CATALOG_VERSION,
  CORS_HEADERS,
  SCHEMA_URL,
} from "@mcp-trust/card";
import { sha256 } from "@mcp-trust/drift";
import { SERVER_INFO } from "@mcp-trust/preflight";
import { type Context, Hono } from "hono";
import { holdsTag } from "../http/answers.ts";

/** An address is no domain, so an index that is reached by one calls itself localhost. */
function domainOf(base: string): string {
  const { hostname } = new URL(base);
  return /^[a-z\d.-]{1,180}\.[a-z][a-z\d-]*$/.test(hostname) ? hostname : "localhost";
}

function cardAt(base: string): object {
  const { name, ...about } = SERVER_INFO;
  return {
    $schema: SCHEMA_URL,
    name: `${domainOf(base).split(".").reverse().join(".")}/${name}`,
    ...about,
    websiteUrl: `${base}/trust/preflight/`,
    remotes: [
      {
        type: "streamable-http",
        url: `${base}/mcp`,
        supportedProtocolVersions: ["2025-11-25", "2026-07-28"],
      },
    ],
  };
}

function catalogAt(base: string): object {
  const identifier = `urn:air:${domainOf(base)}:${SERVER_INFO.name}`;
  return {
    specVersion: CATALOG_VERSION,
    host: { displayName: "MCP Trust Index" },
    entries: [{ identifier, type: CARD_TYPE, url: `${base}/mcp/server-card` }],
  };
}

/** Our own endpoint's Server Card and catalog. */
export function discoveryApp(publicUrl: () => Promise<string | null>): Hono {
  const serving = (type: string, documentAt: (base: string) => object) => async (c: Context) => {
    if (c.req.method === "OPTIONS") return c.body(null, 204, CORS_HEADERS);
    const body = JSON.stringify(documentAt((await publicUrl()) ?? new URL(c.req.url).origin));
    const headers = {
      ...CORS_HEADERS,
      "cache-control": CACHE_CONTROL,
      etag: `"${sha256(body).slice(0, 16)}"`,
    };
    if (holdsTag(c.req.header("if-none-match"), headers.etag)) return c.body(null, 304, headers);
    return c.body(body, 200, { ...headers, "content-type": type });
  };
  return new Hono()
    .on(["GET", "OPTIONS"], "/mcp/server-card", serving(CARD_TYPE, cardAt))
    .on(["GET", "OPTIONS"], CATALOG_PATH, serving(CATALOG_TYPE, catalogAt));
}
