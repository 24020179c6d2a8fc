import { type TypedUrl, typedUrl, UserError } from "@mcp-trust/core";
import type { DiscoveryTarget } from "../report.ts";
import { DRAFT_PATHS } from "../standard.ts";

/** Where a search starts, and how far it goes. */
export interface Plan {
  url: string;
  /** An `unsure` URL is tried as an endpoint, and then as a document. */
  kind: "domain" | "endpoint" | "document" | "unsure";
  cardUrl?: string;
  catalogUrl?: string;
  draftPaths: string[];
  /** Follow every link of a catalog, and settle for a card that does not name the endpoint. */
  isThorough: boolean;
}

function kindOf({ pathname }: URL): Plan["kind"] {
  if (pathname === "/") return "domain";
  if (/(?:\/server-card\/?|\.json)$/.test(pathname)) return "document";
  return /\/(?:mcp|sse)\/?$/.test(pathname) ? "endpoint" : "unsure";
}

/** The plan for what a person or a program gave, and those URLs. A bad one is not echoed. */
export function planFor(given: DiscoveryTarget | string): { plan: Plan; typed: TypedUrl[] } {
  const typed: TypedUrl[] = [];
  const read = (text: unknown, what: string): string => {
    const one = typeof text === "string" ? typedUrl(text) : null;
    if (!one) throw new UserError(`${what} is not an http or https URL`);
    typed.push(one);
    return one.url;
  };
  const target = typeof given === "string" ? { mcpUrl: given } : (given ?? {});
  const url = read(target.mcpUrl, "the target");
  const cardUrl = target.cardUrl === undefined ? undefined : read(target.cardUrl, "the card's URL");
  const catalogUrl =
    target.catalogUrl === undefined ? undefined : read(target.catalogUrl, "the catalog's URL");
  const kind = kindOf(new URL(url));
  return { plan: { url, kind, cardUrl, catalogUrl, draftPaths: DRAFT_PATHS, isThorough: true }, typed };
}
