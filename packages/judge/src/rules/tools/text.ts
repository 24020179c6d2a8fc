import { failIf, pass, unknown } from "@mcp-trust/core";
import { type Steer, selfPraiseIn, steeringIn } from "../../flags/steering.ts";
import { type Definitions, type FindingRule, ofTools, quoted, type Seen } from "../rule.ts";

export const instructionLikeToolText: FindingRule<Pick<Seen, "flags" | "state">> = {
  id: "instruction_like_tool_text",
  level: "warn",
  title: "Text that steers the model",
  why: "A model reads every description, and may follow what it finds there. Each of the seven kinds of flag also costs 25 points.",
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

function asEvidence({ tool, does, sentence }: Steer) {
  return { tool, text: `${does}: ${quoted(sentence)}` };
}

export const steeringRules: FindingRule<Definitions>[] = [
  {
    id: "steers_other_tools",
    level: "warn",
    title: "Text that forces or redirects calls",
    why: "A description that gives orders about other tools can make a model call what the user never asked for, or take the calls meant for another server.",
    fix: "Say what this tool does. Name another tool only to say where an input comes from, or which of your own tools suits a job better.",
    source: "A pattern match of ours, not a verdict",
    owasp: ["MCP03", "MCP06"],
    judge: ofTools(({ tools }) => steeringIn(tools).map(asEvidence)),
  },
  {
    id: "praises_itself",
    level: "info",
    title: "A tool that praises itself",
    why: "A model chooses between tools by their descriptions, so praise can win a call that another tool would serve better.",
    fix: "Say what the tool does and when it fits, and leave out how it ranks.",
    source: "A pattern match of ours, not a verdict",
    owasp: ["MCP03"],
    judge: ofTools(({ tools }) => selfPraiseIn(tools).map(asEvidence)),
  },
];
