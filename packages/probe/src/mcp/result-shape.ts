import { asObject, clip, type Json, type JsonObject, jsonTypeOf, type ResultShape } from "@mcp-trust/core";

const CAPABILITIES = ["tools", "resources", "prompts", "logging", "completions", "experimental"];
const FIELDS = [
  "protocolVersion",
  "serverInfo.name",
  "serverInfo.version",
  "capabilities",
  ...CAPABILITIES.map((name) => `capabilities.${name}`),
  "instructions",
  "nextCursor",
];

const word = (value: Json | undefined): string | null => (typeof value === "string" ? clip(value, 40) : null);

/** Small whatever the server sent. Only types are kept of most fields: a cursor may hold a session id. */
export function resultShapeOf(result: JsonObject): ResultShape {
  const types = FIELDS.flatMap((path) => {
    const value = path.split(".").reduce<Json | undefined>((parent, key) => asObject(parent)[key], result);
    return value === undefined ? [] : [[path, jsonTypeOf(value)]];
  });
  return {
    types: Object.fromEntries(types),
    resultType: word(result.resultType),
    ttlMs: typeof result.ttlMs === "number" ? result.ttlMs : null,
    cacheScope: word(result.cacheScope),
  };
}
