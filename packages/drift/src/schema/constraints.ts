import type { Json } from "@mcp-trust/core";
import type { Direction } from "./difference.ts";

const LOWER_BOUNDS = new Set([
  "minimum",
  "exclusiveMinimum",
  "minLength",
  "minItems",
  "minProperties",
  "minContains",
]);
const UPPER_BOUNDS = new Set([
  "maximum",
  "exclusiveMaximum",
  "maxLength",
  "maxItems",
  "maxProperties",
  "maxContains",
]);
const OTHER_CONSTRAINTS = new Set(
  `$ref $dynamicRef additionalProperties allOf anyOf const contains contentEncoding dependencies
  dependentRequired dependentSchemas else enum format if items multipleOf not oneOf pattern
  patternProperties prefixItems properties propertyNames required then type unevaluatedItems
  unevaluatedProperties uniqueItems`.split(/\s+/),
);

export function isConstraint(keyword: string): boolean {
  return LOWER_BOUNDS.has(keyword) || UPPER_BOUNDS.has(keyword) || OTHER_CONSTRAINTS.has(keyword);
}

/** For two values of `keyword` that differ. */
export function constraintDirection(
  keyword: string,
  before: Json | undefined,
  after: Json | undefined,
): Direction {
  if (before === undefined) return "narrowed";
  if (after === undefined) return "widened";
  if (keyword === "additionalProperties" && (before === false || after === true)) return "widened";
  if (keyword === "additionalProperties" && (before === true || after === false)) return "narrowed";
  if (typeof before !== "number" || typeof after !== "number") return "changed";
  if (LOWER_BOUNDS.has(keyword)) return after > before ? "narrowed" : "widened";
  if (UPPER_BOUNDS.has(keyword)) return after < before ? "narrowed" : "widened";
  return keyword === "multipleOf" && before % after === 0 ? "widened" : "changed";
}

function covers(types: Json[] | undefined, others: Json[] | undefined): boolean {
  if (!types || !others) return !types;
  const allowed = new Set(types);
  return others.every((type) => allowed.has(type) || (type === "integer" && allowed.has("number")));
}

/** No list means any type. Undefined when both allow the same. */
export function typeDirection(before: Json[] | undefined, after: Json[] | undefined): Direction | undefined {
  if (covers(after, before)) return covers(before, after) ? undefined : "widened";
  return covers(before, after) ? "narrowed" : "changed";
}
