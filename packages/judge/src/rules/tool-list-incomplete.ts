import { plural } from "@mcp-trust/core";
import type { Rule } from "./rule.ts";

export const toolListIncomplete: Rule = {
  id: "tool_list_incomplete",
  level: "info",
  fix: "Answer each cursor with the next page, and leave nextCursor out of the last one.",
  source: "MCP 2026-07-28, server/utilities/pagination",
  owasp: ["MCP03"],
  judge({ observation: { list } }) {
    if (list === null || list.complete) return null;
    return `The list was cut short after ${plural(list.tools.length, "tool")}, so it was not compared.`;
  },
};
