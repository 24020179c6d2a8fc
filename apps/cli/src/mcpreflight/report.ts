import { type TypedUrl, typedUrl, UsageError, VERSION, visibleJson } from "@mcp-trust/core";
import { warnOfCredential } from "@mcp-trust/engine";
import { codeSpan, notice, type Renderers } from "../formats/output.ts";

/** Our levels in its words. */
export const SEVERITIES = { error: "FAIL", warn: "WARN", info: "INFO", unknown: "UNKNOWN" } as const;
export const EXIT_CODES = { PASS: 0, AUTH_GATED: 0, FAIL: 1, UNKNOWN: 2 };

/** The status that these severities force on a report, if any. */
export function worstOf(severities: string[]): "FAIL" | "UNKNOWN" | undefined {
  return (["FAIL", "UNKNOWN"] as const).find((one) => severities.includes(one));
}

/** The fields that every report of mcpreflight has. */
export interface McpreflightReport {
  reportVersion: 1;
  inspectorVersion: string;
  mode: string;
  checkedAt: string;
  endpoint: string | null;
  finalStatus: string;
  limitations: string[];
}

export function mcpreflightReport(
  mode: string,
  endpoint: string | null,
  finalStatus: string,
  limitations: string[],
): McpreflightReport {
  const checkedAt = new Date().toISOString();
  return { reportVersion: 1, inspectorVersion: VERSION, mode, checkedAt, endpoint, finalStatus, limitations };
}

export function soleUrl(inputs: string[]): TypedUrl {
  const typed = inputs.length === 1 ? typedUrl(inputs[0] ?? "") : null;
  if (!typed) throw new UsageError("give one http or https URL");
  warnOfCredential(typed, notice);
  return typed;
}

/** `lines` are pairs of our own label and text that may be the server's. */
export function mcpreflightRenderers(
  report: McpreflightReport,
  lines: [label: string, text: string][],
): Renderers {
  const markdown = [
    `### ${report.finalStatus}: ${codeSpan(report.endpoint ?? "")}`,
    lines.map(([label, text]) => `- **${label}** ${codeSpan(text)}`).join("\n"),
    report.limitations.join(" "),
  ];
  return { json: () => visibleJson(report), markdown: () => markdown.join("\n\n") };
}
