import { type Rule, someNames } from "./rule.ts";

export const toolDefinitionsUnstable: Rule = {
  id: "tool_definitions_unstable",
  level: "warn",
  fix: "Serve the same definitions from every replica, with no live count or time in them.",
  source: "MCP 2026-07-28, server/tools, Capabilities",
  owasp: ["MCP03"],
  judge({ unstableTools }) {
    if (unstableTools.length === 0) return null;
    return `Two lists read moments apart differed in ${someNames(unstableTools)}.`;
  },
};
