import { asObject, asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import { dialectNamed, KEYWORDS, type SchemaDialect } from "./dialects.ts";
import { pathOf, type Subschema, subschemasOf } from "./walk.ts";

const FIRST_WITH_DEFAULT_DIALECT = "2025-11-25";
const ANY_DIALECT = new Map([...KEYWORDS["draft-07"], ...KEYWORDS["2020-12"]]);
const walked = new WeakMap<JsonObject, Subschema[]>();

/** Every subschema of a tool's field, whatever its dialect. Many rules ask, so it is walked once. */
export function partsOf(tool: Json, field: "inputSchema" | "outputSchema"): Subschema[] {
  const root = asObject(tool)[field];
  if (!isObject(root)) return [];
  const known = walked.get(root);
  const parts = known?.[0]?.keyword === field ? known : subschemasOf(root, field, ANY_DIALECT);
  walked.set(root, parts);
  return parts;
}

export function bothSchemas(tool: Json): Subschema[][] {
  return [partsOf(tool, "inputSchema"), partsOf(tool, "outputSchema")];
}

function faultIn({ schema: root, keyword: field }: Subschema, dialect: SchemaDialect): string | null {
  const keywords = KEYWORDS[dialect];
  for (const part of subschemasOf(root, field, keywords)) {
    for (const name in part.schema) {
      const keyword = keywords.get(name);
      if (keyword && !keyword.accepts(part.schema[name] ?? null)) {
        return `${pathOf(part)}.${name} must be ${keyword.wanted} in JSON Schema ${dialect}`;
      }
    }
  }
  return null;
}

/** The first thing that its own dialect forbids. An unknown dialect has a rule of its own. */
export function dialectFault(root: Subschema, protocolVersion: string | null): string | null {
  const named = asString(root.schema.$schema);
  if (named !== null) {
    const dialect = dialectNamed(named);
    return dialect ? faultIn(root, dialect) : null;
  }
  const hasDefault = (protocolVersion ?? FIRST_WITH_DEFAULT_DIALECT) >= FIRST_WITH_DEFAULT_DIALECT;
  const fault = faultIn(root, "2020-12");
  // Earlier versions of MCP name no dialect, so any will do.
  return fault && (hasDefault || (faultIn(root, "draft-07") && faultIn(root, "draft-04"))) ? fault : null;
}
