import { failIf, pass, unknown } from "@mcp-trust/core";
import { type FindingRule, quoted, type Seen } from "../rule.ts";

export const instructionLikeToolText: FindingRule<Pick<Seen, "flags" | "state">> = {
  id: "instruction_like_tool_text",
  level: "warn",
  title: "Text that steers the model",
  why: "A model reads every description, and may follow what it finds there. Each of the five kinds of flag also costs 25 points.",
  fix: "Describe what the tool does, and take out text that steers the model in other ways.",
  source: "A pattern match of ours, not a verdict",
  owasp: ["MCP03", "MCP06"],
  judge: ({ flags, state }) =>
    failIf(
      flags
        .filter(({ waived }) => waived === null)
        .map(({ tool, pointer, kind, matched }) => ({
          tool: tool ?? (pointer ? "capabilities" : "instructions"),
          text: `a pattern for ${kind} matched ${quoted(matched)}`,
        })),
      state === "live" ? pass() : unknown("Not all of its texts were read."),
    ),
};
