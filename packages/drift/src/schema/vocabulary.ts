import { asArray, asObject, asString, isObject, type Json } from "@mcp-trust/core";
import { resolveReference } from "./references.ts";

/** A property, or with `value` one of its enum values. */
export interface Term {
  name: string;
  schema: Json;
  value?: string;
}

const SUBSCHEMA_KEYWORDS = [
  "items",
  "prefixItems",
  "additionalProperties",
  "anyOf",
  "oneOf",
  "allOf",
  "then",
  "else",
];

/**
 * Every property name and enum value that a caller can use in `start`, at any depth. Calls that share
 * `seen` list a shared definition once between them.
 */
export function termsIn(
  root: Json,
  start: Term = { name: "", schema: root },
  seen = new Set<Json>(),
): Term[] {
  const terms: Term[] = [];
  const queue = [start];
  for (const { name, schema } of queue) {
    if (!isObject(schema) || seen.has(schema)) continue;
    seen.add(schema);
    for (const value of [...asArray(schema.enum), schema.const].map(asString)) {
      if (value !== null) terms.push({ name, schema, value });
    }
    const properties = asObject(schema.properties);
    for (const key of Object.keys(properties).sort()) {
      const property = { name: key, schema: properties[key] ?? null };
      terms.push(property);
      queue.push(property);
    }
    const target = resolveReference({ value: root, pointer: "" }, schema.$ref);
    for (const inner of [target?.value, ...SUBSCHEMA_KEYWORDS.flatMap((keyword) => schema[keyword])]) {
      if (inner) queue.push({ name, schema: inner });
    }
  }
  return terms;
}
