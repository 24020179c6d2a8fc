import { clip, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import type { Keyword } from "./dialects.ts";

/** A schema and the way to it. Paths are written out only for the few that get reported. */
export interface Subschema {
  schema: JsonObject;
  parent: Subschema | null;
  /** The keyword that holds it, or the tool's field for a root. */
  keyword: string;
  /** Its name or index under that keyword. */
  key: string | null;
  depth: number;
}

function heldBy(value: Json, holds: Keyword["holds"]): [string | null, Json][] {
  if (holds === "members") return isObject(value) ? Object.entries(value) : [];
  return Array.isArray(value) ? Object.entries(value) : [[null, value]];
}

/** Each schema object once, outermost first. References are not followed, so the work is linear. */
export function subschemasOf(root: JsonObject, field: string, keywords: Map<string, Keyword>): Subschema[] {
  const found: Subschema[] = [{ schema: root, parent: null, keyword: field, key: null, depth: 0 }];
  for (const parent of found) {
    for (const keyword in parent.schema) {
      const holds = keywords.get(keyword)?.holds;
      if (!holds) continue;
      for (const [key, schema] of heldBy(parent.schema[keyword] ?? null, holds)) {
        if (isObject(schema)) found.push({ schema, parent, keyword, key, depth: parent.depth + 1 });
      }
    }
  }
  return found;
}

/** As in `inputSchema.properties.city`. */
export function pathOf({ parent, keyword, key }: Subschema): string {
  const step = key === null ? keyword : `${keyword}.${clip(key, 40)}`;
  return parent ? `${clip(pathOf(parent), 120)}.${step}` : step;
}
