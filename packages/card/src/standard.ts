export const CARD_TYPE = "application/mcp-server-card+json";
export const CATALOG_TYPE = "application/ai-catalog+json";
export const SCHEMA_URL = "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json";
export const CATALOG_PATH = "/.well-known/ai-catalog.json";
export const CATALOG_VERSION = "0.9";

/** From drafts of SEP-2127, the commonest first. No client has to look there. */
export const DRAFT_PATHS = [
  "/.well-known/mcp/server-card.json",
  "/.well-known/mcp/server-card",
  "/.well-known/mcp.json",
];

/** What a hosted card sends, on every answer. */
export const CORS_HEADERS = {
  "Access-Control-Allow-Origin": "*",
  "Access-Control-Allow-Methods": "GET",
  "Access-Control-Allow-Headers": "Content-Type, If-None-Match",
  "Access-Control-Expose-Headers": "ETag",
};
export const CACHE_CONTROL = "public, max-age=3600";

/** A name that nobody can own, so that no server has reason to allow it. */
export const FOREIGN_HOST = "mcp-trust.example";
export const FOREIGN_ORIGIN = `https://${FOREIGN_HOST}`;

export function reservedUrl(endpoint: string): string {
  const { origin, pathname } = new URL(endpoint);
  return `${origin}${pathname.replace(/\/$/, "")}/server-card`;
}

export function mediaTypeOf(contentType: string | undefined): string {
  return contentType?.split(";")[0]?.trim().toLowerCase() ?? "";
}
