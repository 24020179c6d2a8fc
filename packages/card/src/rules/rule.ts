import { clip, fail, type Json, type Outcome, pass, type Rule, visible } from "@mcp-trust/core";
import type { SpecRef } from "../report.ts";
import { someOf } from "../validation/validate.ts";

/** A rule, with the texts that a report on cards publishes. */
export type CardRule<Facts> = Rule<Facts> & { title: string; fix: string; spec: SpecRef };

export const LEVEL_NAMES = { error: "must", warn: "should", info: "info" } as const;

export function holds(condition: boolean, detail: string): Outcome {
  return condition ? pass(detail) : fail(detail);
}

/** Fails with the first few faults, if there is any. */
export function noneOf(faults: (string | false)[], otherwise: string): Outcome {
  const found = faults.filter((fault) => fault !== false);
  return found.length > 0 ? fail(someOf(found)) : pass(otherwise);
}

/** The way for a server's value into a detail: short, and on one line. */
export function quoted(value: Json | undefined): string {
  if (value === undefined) return "missing";
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  return typeof value === "string" ? `"${clip(visible(clip(value, 100)), 100)}"` : String(value);
}

const CARDS = "https://github.com/modelcontextprotocol/ext-server-card/blob/28db12c9";
const CATALOGS = "https://github.com/Agent-Card/ai-catalog/blob/19208af2/specification/ai-catalog.md";

function section(document: string, url: string, heading: string): SpecRef {
  return { label: `${document} § ${heading}`, url: `${url}#${heading.toLowerCase().replaceAll(" ", "-")}` };
}

export const spec = {
  discovery: (heading: string): SpecRef => section("discovery.md", `${CARDS}/docs/discovery.md`, heading),
  catalog: (heading: string): SpecRef => section("AI Catalog 0.9", CATALOGS, heading),
  schema: (part: string): SpecRef => ({ label: `v1 schema § ${part}`, url: `${CARDS}/schema.json` }),
  sep: {
    label: "SEP-2127 § server.json",
    url: "https://github.com/modelcontextprotocol/modelcontextprotocol/pull/2127",
  },
  transport: {
    label: "Streamable HTTP § Security & Endpoint",
    url: "https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http",
  },
  none: {
    label: "no specification requires it",
    url: "https://github.com/modelcontextprotocol/ext-server-card",
  },
};
