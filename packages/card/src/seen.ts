import type { Handshake, Json, JsonObject } from "@mcp-trust/core";
import type { Leak } from "./validation/secrets.ts";

// What a search for cards saw. Plain JSON, with every secret masked.

export const KEPT_HEADERS = [
  "content-type",
  "cache-control",
  "etag",
  "access-control-allow-origin",
  "access-control-allow-methods",
  "access-control-allow-headers",
  "access-control-expose-headers",
] as const;
export type HeaderName = (typeof KEPT_HEADERS)[number];

/** No answer that could be read. A `limit` is ours, and `barred` is the guard's refusal. */
export interface Silence {
  kind: "barred" | "limit" | "old_tls" | "unanswered";
  failure: string;
}

export interface Head {
  /** After redirects. */
  url: string;
  status: number;
  headers: Partial<Record<HeaderName, string>>;
  tls: string | null;
  /** A browser has hidden the headers that the server does not expose. */
  isFiltered: boolean;
}

export type Body =
  | { kind: "json"; value: Json; leaks: Leak[] }
  | { kind: "malformed"; problem: string }
  | { kind: "page" }
  | { kind: "none" };

export type Fetched = (Head & { body: Body }) | Silence;

/** How a card's URL answers a browser. */
export interface Hosting {
  plain: Head;
  /** The GET with an Origin. It is `plain` where that had the CORS headers already. */
  crossOrigin: Head | Silence;
  preflight: Head | Silence;
  /** Null when there was no ETag to send. */
  revalidation: Head | Silence | null;
}

/** The status that a request got, or why it was not sent or answered. */
export type Tried = number | { skipped: string };

export interface Live {
  endpoint: string;
  /** Null when something answered that is not MCP. */
  handshake: Handshake | null;
  /** Whether a server that answered `server/discover` takes `initialize` too. Absent when not asked. */
  alsoInitializes?: boolean;
  foreignOrigin: Tried;
  foreignHost: Tried;
}

export interface DocumentSeen {
  subject: string;
  /** The URL of the document that it is, or is inline in. Null in a file. */
  home: string | null;
  body: Body;
}

export interface CardSeen extends DocumentSeen {
  route: "given" | "reserved" | "catalog" | "inline" | "file";
  hosting: Hosting | null;
  /** The identifier of the catalog entry that lists it. */
  listedAs: string | null;
}

export interface EntrySeen {
  /** Null for an entry with no URL. A failure is the catalog's; `unasked` is not. */
  link: { failure: string } | { unasked: string } | "sound" | null;
  card: JsonObject | null;
}

export interface CatalogSeen extends DocumentSeen {
  route: "given" | "link_header" | "link_element" | "well_known" | "nested" | "file";
  /** Null when it is inline or a file. */
  head: Head | null;
  /** One for each of its entries. */
  entries: EntrySeen[];
}

/** A place that gave no card. Unless `isSure`, there may be one all the same. */
export interface Miss {
  url: string;
  why: string;
  isSure: boolean;
  kind: Silence["kind"] | number;
}

export interface Discovery {
  /** The URL or file that was given. */
  target: string;
  isFile: boolean;
  endpoint: string | null;
  answered: boolean;
  cards: CardSeen[];
  catalogs: CatalogSeen[];
  misses: Miss[];
  /** Those of the draft paths that hold a card. Null when they were not all asked. */
  draftUrls: string[] | null;
  notChecked: string[];
}

export function objectIn(body: Body): JsonObject | null {
  const value = body.kind === "json" ? body.value : null;
  return typeof value === "object" && !Array.isArray(value) ? value : null;
}
