import type { Rule } from "./rule.ts";

export const toolsReadableWithoutAuth: Rule = {
  id: "tools_readable_without_auth",
  level: "info",
  fix: "None, if that is meant. Check that calls which need sign-in ask for it.",
  source: "MCP 2026-07-28, basic/authorization (OPTIONAL)",
  owasp: ["MCP07"],
  judge({ observation: { list } }) {
    if (!list?.tools.length) return null;
    return "The tool list is public. We call no tool, so calls may still need sign-in.";
  },
};
