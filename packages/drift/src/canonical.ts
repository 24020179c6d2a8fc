import { hash } from "node:crypto";
import type { Json } from "@mcp-trust/core";

/**
 * RFC 8785, except that nothing is unhashable: JSON.stringify writes a lone surrogate as its
 * escape and an infinity as null. The libraries for the RFC throw on both.
 */
export function canonical(value: Json): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  let members = "";
  for (const key of Object.keys(value).sort())
    members += `${members && ","}${JSON.stringify(key)}:${canonical(value[key] ?? null)}`;
  return `{${members}}`;
}

export function sha256(text: string): string {
  return hash("sha256", text);
}

/** A value, its canonical text and the whole SHA-256 of that text. */
export interface Hashed<Value extends Json = Json> {
  value: Value;
  text: string;
  digest: string;
}

export function hashValue<Value extends Json>(value: Value): Hashed<Value> {
  const text = canonical(value);
  return { value, text, digest: sha256(text) };
}

/** The published form of a digest. Comparisons use the whole one. */
export function shortHash(digest: string): string {
  return digest.slice(0, 16);
}

export function endpointIdOf(normalisedUrl: string): string {
  return sha256(normalisedUrl).slice(0, 20);
}
