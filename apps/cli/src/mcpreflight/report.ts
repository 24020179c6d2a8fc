import { type TypedUrl, UsageError, VERSION } from "@mcp-trust/core";
import { codeSpan, type Renderers, toJson } from "../formats/output.ts";
import { urlTarget } from "../targets/target.ts";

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
  const subject = inputs.length === 1 ? urlTarget(inputs[0] ?? "")?.subject : null;
  if (subject?.kind !== "url") throw new UsageError("give one http or https URL");
  return subject;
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
  return { json: () => toJson(report), markdown: () => markdown.join("\n\n") };
}
