import { UserError } from "@mcp-trust/core";
import { type Finding, GRADES, type Grade, type Ignored, RULES } from "@mcp-trust/judge";

/** What whoever runs a check has chosen to overlook, and to fail on. */
export interface Policy {
  ignored: Ignored;
  fails(finding: Pick<Finding, "id" | "level">): boolean;
  minGrade: Grade | null;
}

function knownRule(id: string, option: string): string {
  if (RULES.some((rule) => rule.id === id)) return id;
  throw new UserError(`${option} names no rule: "${id}". Run mcp-trust explain for the list`);
}

export function readPolicy(given: { ignore?: string[]; failOn?: string[]; minGrade?: string }): Policy {
  const ignores = (given.ignore ?? []).map((text) => {
    const [id = "", ...tool] = text.split(":");
    return { id: knownRule(id, "--ignore"), tool: tool.length > 0 ? tool.join(":") : null };
  });
  const failing = (given.failOn ?? []).map((word) => {
    if (word === "warn" || word === "error") return word;
    return word === "flag" ? "instruction_like_tool_text" : knownRule(word, "--fail-on");
  });
  const minGrade = GRADES.find((grade) => grade === given.minGrade?.toUpperCase()) ?? null;
  if (given.minGrade !== undefined && !minGrade) throw new UserError("--min-grade must be A, B, C, D or F");
  return {
    ignored: (id, tool) => ignores.some((one) => one.id === id && (one.tool === null || one.tool === tool)),
    fails: ({ id, level }) => level === "error" || failing.includes(id) || failing.includes(level),
    minGrade,
  };
}
