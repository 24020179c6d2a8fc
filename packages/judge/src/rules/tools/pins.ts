import { failIf, pass, unknown } from "@mcp-trust/core";
import { type Change, type Severity, worstSeverity } from "../../changes/index.ts";
import { toolLabel } from "../../events/event.ts";
import type { FindingRule } from "../rule.ts";

const NAMES_KEPT = 50;

export interface ToolChange {
  severity: Severity;
  tools: string[];
  /** When the index saw it. A lock file does not say. */
  at?: string;
}

interface PinFacts {
  hasTools: boolean;
  isPinned: boolean;
  change?: ToolChange;
}

export function toolChangeOf(changes: Pick<Change, "tool" | "severity">[]): ToolChange {
  const names = new Set(changes.flatMap(({ tool }) => tool ?? []));
  return {
    severity: worstSeverity(changes.map(({ severity }) => severity)),
    tools: [...names].slice(0, NAMES_KEPT).map(toolLabel),
  };
}

export const pinRules: FindingRule<PinFacts>[] = [
  {
    id: "tool_definitions_changed",
    level: "warn",
    title: "Tool definitions have changed",
    why: "A server can change a tool after it was approved. The index shows this for a week; `check` compares with the lock file.",
    fix: "Read the change, in the timeline or with `mcp-trust drift`, and pin again if it is fine.",
    source: "Our hash of each definition",
    owasp: ["MCP03"],
    judge({ change, hasTools, isPinned }) {
      const unchanged = hasTools && isPinned ? pass() : unknown("There are no two lists to compare.");
      if (!change) return unchanged;
      const when = change.at ? `on ${change.at.slice(0, 10)}` : "since the pin";
      const text = `changed ${when} (at worst: ${change.severity})`;
      return failIf(
        change.tools.map((tool) => ({ tool, text })),
        unchanged,
      );
    },
  },
  {
    id: "tool_pin_not_recorded",
    level: "info",
    title: "There is no pin to compare with",
    why: "Without an earlier whole list, a change cannot be seen.",
    fix: "Run `mcp-trust baseline` and commit the lock file. The index pins the first list that it reads whole.",
    source: "Our hash of each definition",
    owasp: ["MCP03"],
    judge: ({ hasTools, isPinned }) =>
      hasTools
        ? failIf(!isPinned && "These tools are not pinned, so a change would go unseen.")
        : unknown("No tool list was read."),
  },
];
