import { raisedKinds } from "../flagging.ts";
import { type Rule, someNames } from "./rule.ts";

export const instructionLikeToolText: Rule = {
  id: "instruction_like_tool_text",
  level: "warn",
  fix: "Describe what the tool does, and take out text that steers the model in other ways.",
  source: "A pattern match of ours, not a verdict",
  owasp: ["MCP03", "MCP06"],
  judge({ flags }) {
    const kinds = raisedKinds(flags);
    if (kinds.length === 0) return null;
    const places = flags.filter((flag) => flag.waived === null).map((flag) => flag.tool ?? "instructions");
    return `Patterns for ${kinds.join(", ")} matched in ${someNames([...new Set(places)])}.`;
  },
};
