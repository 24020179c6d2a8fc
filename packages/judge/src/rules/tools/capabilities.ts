import { asObject, asString, type Evidence, type Level } from "@mcp-trust/core";
import { CAPABILITIES, CAPABILITY_PHRASES, type Capability } from "../../capabilities/capability.ts";
import { nameCapabilities } from "../../capabilities/names.ts";
import { type ToolCapabilities, toolCapabilities } from "../../capabilities/tool.ts";
import { type Definitions, eachTool, type FindingRule, nameOf, ofTools } from "../rule.ts";

const RISKS: Record<Capability, string> = {
  runs_code: "MCP05",
  deletes: "MCP02",
  pays: "MCP02",
  sends: "MCP10",
  takes_credentials: "MCP01",
};

/** A warning on every server that writes anything would go unread. A declared deletion is no surprise. */
function levelOf(capability: Capability, declaredDestructive: boolean): Level {
  if (capability === "deletes") return declaredDestructive ? "info" : "warn";
  return capability === "runs_code" || capability === "pays" ? "warn" : "info";
}

function evidenceOf(tools: ToolCapabilities[]): Evidence[] {
  const able = CAPABILITIES.flatMap((capability) =>
    tools
      .filter(({ capabilities }) => capabilities.includes(capability))
      .map(
        ({ tool, declaredDestructive }): Evidence => ({
          tool,
          text: `can ${CAPABILITY_PHRASES[capability]}`,
          owasp: [RISKS[capability]],
          level: levelOf(capability, declaredDestructive),
        }),
      ),
  );
  const declared = tools
    .filter(({ capabilities }) => capabilities.every((one) => one === "takes_credentials"))
    .filter(({ declaredDestructive }) => declaredDestructive)
    .map(
      ({ tool }): Evidence => ({ tool, text: "declared destructive", owasp: [RISKS.deletes], level: "info" }),
    );
  return [...able, ...declared];
}

export const capabilityRules: FindingRule<Definitions>[] = [
  {
    id: "consequential_tools",
    level: "warn",
    title: "Tools that run code, delete, pay, send or take credentials",
    why: "A model that is misled can do real harm with these. It is read from their definitions, and is no fault. It is a warning when a tool runs code, moves money, or deletes without being declared destructive, and otherwise of level `info`.",
    fix: "Have the client ask before each call of these, and give them the least access that will do.",
    source: "MCP 2026-07-28, server/tools, Security Considerations",
    owasp: [...new Set(Object.values(RISKS))],
    judge: ofTools(({ tools }) => evidenceOf(toolCapabilities(tools))),
  },
  {
    id: "annotation_contradicts_name",
    level: "info",
    title: "An annotation says less than the name",
    why: "A client may skip its confirmation for a tool that is marked harmless.",
    fix: "Correct the annotation, or rename the tool.",
    source: "MCP 2026-07-28, schema.json, ToolAnnotations",
    owasp: ["MCP03"],
    judge: eachTool((tool) => {
      const { annotations, description } = asObject(tool);
      const { readOnlyHint, destructiveHint } = asObject(annotations);
      const named = nameCapabilities(nameOf(tool), asString(description) ?? "");
      const [first] = named;
      if (first && readOnlyHint === true)
        return `is marked read-only, but its name says it can ${CAPABILITY_PHRASES[first]}`;
      return (
        named.includes("deletes") &&
        destructiveHint === false &&
        "is marked non-destructive, but its name says it deletes"
      );
    }),
  },
];
