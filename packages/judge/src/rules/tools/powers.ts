import { asObject, type Json } from "@mcp-trust/core";
import { termsIn } from "@mcp-trust/drift";
import { POWER_PHRASES, type Power } from "../../capabilities/power-words.ts";
import { actionPower, declaresDestructive, onlyReads, parameterPower } from "../../capabilities/powers.ts";
import { type Definitions, eachTool, type FindingRule, nameOf, ofTools } from "../rule.ts";

const RISKS: Record<Power, string> = {
  runs_code: "MCP05",
  deletes: "MCP02",
  pays: "MCP02",
  sends: "MCP10",
  takes_credentials: "MCP01",
};

function powersOf(tool: Json): Power[] {
  const { annotations, inputSchema = null } = asObject(tool);
  const name = nameOf(tool);
  const isMarked = !onlyReads(name) && declaresDestructive(annotations);
  const takesSecret = termsIn(inputSchema).some(
    (term) => term.value === undefined && parameterPower(term.name, term.schema) === "takes_credentials",
  );
  const powers: (Power | null)[] = [
    actionPower(name) ?? (isMarked ? "deletes" : null),
    takesSecret ? "takes_credentials" : null,
  ];
  return powers.filter((power) => power !== null);
}

export const powerRules: FindingRule<Definitions>[] = [
  {
    id: "consequential_tools",
    level: "warn",
    title: "Tools that run code, delete, pay, send or take credentials",
    why: "A model that is misled can do real harm with these. It is read from names and annotations, and is no fault.",
    fix: "Have the client ask before each call of these, and give them the least access that will do.",
    source: "MCP 2026-07-28, server/tools, Security Considerations",
    owasp: [...new Set(Object.values(RISKS))],
    judge: ofTools(({ tools }) =>
      tools.flatMap((tool) =>
        powersOf(tool).map((power) => ({
          tool: nameOf(tool),
          text: `can ${POWER_PHRASES[power]}`,
          owasp: [RISKS[power]],
        })),
      ),
    ),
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
      const { readOnlyHint, destructiveHint } = asObject(asObject(tool).annotations);
      const power = actionPower(nameOf(tool));
      if (power && readOnlyHint === true)
        return `is marked read-only, but its name says it can ${POWER_PHRASES[power]}`;
      return (
        power === "deletes" &&
        destructiveHint === false &&
        "is marked non-destructive, but its name says it deletes"
      );
    }),
  },
];
