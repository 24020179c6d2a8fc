import { clip, type Json, visible } from "@mcp-trust/core";
import type { CheckResult, SpecRef } from "../report.ts";
import type { DocumentSeen } from "../seen.ts";
import { privateAddressesIn } from "../validation/private-hosts.ts";
import { someOf } from "../validation/validate.ts";

/** Its id is public: programs filter by it. */
export interface RuleInfo extends Pick<CheckResult, "id" | "level" | "title" | "spec"> {
  fix: string;
}

/** `level` and `fix` replace the rule's own. */
export type Outcome = Pick<CheckResult, "status" | "detail"> & Partial<Pick<CheckResult, "level" | "fix">>;

/** Data plus a pure function. */
export interface Rule<Facts> extends RuleInfo {
  judge(facts: Facts): Outcome;
}

export const pass = (detail: string): Outcome => ({ status: "pass", detail });
export const skip = (detail: string): Outcome => ({ status: "skip", detail });
export const fail = (detail: string): Outcome => ({ status: "fail", detail });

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

/** A private address is no disclosure in a document that is served from it. */
export function disclosures({ body, home }: DocumentSeen): Outcome {
  if (body.kind !== "json") return skip("it could not be parsed");
  const addresses = privateAddressesIn(body.value).filter(
    ({ host }) => !home || host !== new URL(home).hostname,
  );
  return noneOf(
    [
      ...body.leaks.map(({ pointer, kind }) => `${pointer || "/"} holds ${kind} (not shown)`),
      ...addresses.map(({ pointer, host }) => `${pointer} names the private address ${host}`),
    ],
    "no credential or private address",
  );
}

export const NO_SECRETS_FIX =
  "Revoke any credential that was published, and name a {variable} in its place. Give public URLs only.";

export function jsonObject({ body }: DocumentSeen): Outcome {
  if (body.kind !== "json") return fail(body.kind === "malformed" ? body.problem : "it has no body");
  const kind = typeof body.value === "object" ? quoted(body.value) : `a ${typeof body.value}`;
  return holds(kind === "an object", `it is ${kind}`);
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
