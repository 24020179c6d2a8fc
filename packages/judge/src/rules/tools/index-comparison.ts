import { fail, type IndexComparison, notApplicable, pass, unknown } from "@mcp-trust/core";
import type { FindingRule } from "../rule.ts";

export const INDEX_RULES: FindingRule<IndexComparison>[] = [
  {
    id: "differs_from_index",
    level: "warn",
    title: "The index has never seen this tool list",
    why: "A server can show harmless tools to a public index, and others to you. An honest release looks the same until the index's next round. It needs `--index`, and does not apply to a signed-in look.",
    fix: "Read the difference, and check again after the index's next round. If it remains, the server shows different tools to different callers.",
    source: "The index's hash of each list that it saw",
    owasp: ["MCP03"],
    judge({ status, summary, changes: [worst, ...others] }) {
      if (status === "signed_in") return notApplicable(summary);
      if (status === "not_compared") return unknown(summary);
      if (status !== "differs") return pass(summary);
      const more = others.length > 0 ? ` (and ${others.length} more)` : "";
      return fail(worst ? `${summary} At worst, ${worst.severity}: ${worst.sentence}${more}` : summary);
    },
  },
];
