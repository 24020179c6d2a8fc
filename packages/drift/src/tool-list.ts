import { asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import { type Hashed, hashValue, sha256 } from "./canonical.ts";

/** Raise this whenever `definitionOf` or `hashTools` would hash the same tools differently. */
export const TOOLS_RECIPE = 1;

export const HASHED_FIELDS = ["name", "title", "description", "inputSchema", "outputSchema", "annotations"];

/** A tool reduced to its hashed fields. `name` is empty when the tool has none. */
export interface HashedTool extends Hashed {
  name: string;
}

export interface HashedList {
  digest: string;
  /** In the order of their canonical texts. Tools that share a name are all here. */
  tools: HashedTool[];
}

function withRequiredSorted(value: Json, key?: string): Json {
  if (Array.isArray(value)) {
    const isNameList = key === "required" && value.every((item) => typeof item === "string");
    return isNameList ? value.toSorted() : value.map((item) => withRequiredSorted(item));
  }
  if (!isObject(value)) return value;
  const copy = { ...value };
  for (const name of Object.keys(copy)) copy[name] = withRequiredSorted(copy[name] ?? null, name);
  return copy;
}

/** An entry that is no object has no fields to choose from, so all of it counts. */
function definitionOf(tool: Json): Json {
  if (!isObject(tool)) return tool;
  const definition: JsonObject = {};
  for (const field of HASHED_FIELDS) {
    const value = tool[field] ?? null;
    if (value !== null) definition[field] = withRequiredSorted(value);
  }
  return definition;
}

export function hashTool(tool: Json): HashedTool {
  return { name: (isObject(tool) && asString(tool.name)) || "", ...hashValue(definitionOf(tool)) };
}

export function hashTools(listed: readonly Json[]): HashedList {
  const tools = listed.map(hashTool).sort((a, b) => (a.text < b.text ? -1 : a.text > b.text ? 1 : 0));
  return { tools, digest: sha256(`[${tools.map((tool) => tool.text).join(",")}]`) };
}

export function toolsByName(list: HashedList): Map<string, HashedTool[]> {
  const byName = new Map<string, HashedTool[]>();
  for (const tool of list.tools) {
    const namesakes = byName.get(tool.name);
    if (namesakes) namesakes.push(tool);
    else byName.set(tool.name, [tool]);
  }
  return byName;
}

/** The fields that the hash leaves out, as text. With the digest it tells whether a list changed at all. */
export function unhashedParts(listed: readonly Json[]): string {
  const parts = listed.filter(isObject).flatMap((tool) => {
    const fields = Object.keys(tool).filter(
      (field) => tool[field] === null || !HASHED_FIELDS.includes(field),
    );
    return fields.length > 0 ? JSON.stringify([tool.name, fields, fields.map((field) => tool[field])]) : [];
  });
  return parts.sort().join();
}
