import { asObject, asString, isObject, type Json, plural } from "@mcp-trust/core";
import { type Rule, someNames } from "./rule.ts";

function faultOf(tool: Json): string | null {
  if (!isObject(tool)) return "is not an object";
  if (!asString(tool.name)) return "has no name";
  if (!isObject(tool.inputSchema)) return "has no inputSchema object";
  return tool.inputSchema.type === "object" ? null : 'has an inputSchema whose type is not "object"';
}

export const malformedToolDefinitions: Rule = {
  id: "malformed_tool_definitions",
  level: "warn",
  fix: 'Give each tool a name and an inputSchema of type "object". The official SDKs reject the whole list.',
  source: "MCP 2026-07-28, server/tools, Tool (MUST)",
  owasp: ["MCP03"],
  judge({ observation }) {
    const faulty = observation.list?.tools.filter((tool) => faultOf(tool) !== null) ?? [];
    const [first] = faulty;
    if (first === undefined) return null;
    const names = faulty.map((tool) => asString(asObject(tool).name) ?? "");
    return `${plural(faulty.length, "malformed tool")}: ${someNames(names)}. The first ${faultOf(first)}.`;
  },
};
