import { asObject, asString } from "@mcp-trust/core";
import { type Rule, someNames } from "./rule.ts";

export const duplicateToolNames: Rule = {
  id: "duplicate_tool_names",
  level: "warn",
  fix: "Rename or remove tools until each name appears once.",
  source: "MCP 2026-07-28, server/tools, Tool Names (SHOULD)",
  owasp: ["MCP03"],
  judge({ observation }) {
    const seen = new Set<string>();
    const repeated = new Set<string>();
    for (const tool of observation.list?.tools ?? []) {
      const name = asString(asObject(tool).name);
      if (name !== null) (seen.has(name) ? repeated : seen).add(name);
    }
    if (repeated.size === 0) return null;
    return `A client cannot tell which tool will run for ${someNames([...repeated])}.`;
  },
};
