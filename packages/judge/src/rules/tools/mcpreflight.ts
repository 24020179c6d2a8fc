import { asObject, asString, failIf, isObject, type Json, type Level, type Rule } from "@mcp-trust/core";
import { nameOf } from "../rule.ts";

const inputOf = (tool: Json) => asObject(asObject(tool).inputSchema);

function toolsWith(id: string, level: Level, what: string, has: (tool: Json) => boolean): Rule<Json[]> {
  const judge = (tools: Json[]) => {
    const count = tools.filter(has).length;
    return failIf(count > 0 && `Tools with ${what}: ${count}, first number ${tools.findIndex(has) + 1}.`);
  };
  return { id, level, judge };
}

/** The codes of mcpreflight that are finer than our rules. Only `mcp-trust schema` runs them. */
export const MCPREFLIGHT_RULES: Rule<Json[]>[] = [
  { id: "no_tools", level: "warn", judge: (tools) => failIf(tools.length === 0 && "It lists no tools.") },
  toolsWith("tool_name_missing", "error", "no name", (tool) => !nameOf(tool)),
  toolsWith("input_schema_not_object", "error", "no inputSchema of type object", (tool) => {
    return inputOf(tool).type !== "object";
  }),
  toolsWith("properties_invalid", "error", "properties that are no object", (tool) => {
    return "properties" in inputOf(tool) && !isObject(inputOf(tool).properties);
  }),
  toolsWith("property_description_missing", "warn", "a parameter with no description", (tool) =>
    Object.values(asObject(inputOf(tool).properties)).some((one) => !asString(asObject(one).description)),
  ),
];
