import { type TypedUrl, typedUrl, UsageError, VERSION, visibleJson } from "@mcp-trust/core";
import { warnOfCredential } from "@mcp-trust/engine";
import { urlIn } from "@mcp-trust/sources/pasted";
import { codeSpan, emit, notice, type OutputOptions } from "../formats/output.ts";
import type { Line } from "../formats/report-lines.ts";

/** Our levels in its words. */
export const SEVERITIES = { error: "FAIL", warn: "WARN", info: "INFO", unknown: "UNKNOWN" } as const;
const EXIT_CODES = { PASS: 0, AUTH_GATED: 0, FAIL: 1, UNKNOWN: 2 };

/** The status that these severities force on a report, if any. */
export function worstOf(severities: string[]): "FAIL" | "UNKNOWN" | undefined {
  return (["FAIL", "UNKNOWN"] as const).find((one) => severities.includes(one));
}

/** The fields that every report of mcpreflight has. */
export function mcpreflightReport<Status extends string>(
  mode: string,
  endpoint: string | null,
  finalStatus: Status,
  limitations: string[],
) {
  const checkedAt = new Date().toISOString();
  return { reportVersion: 1, inspectorVersion: VERSION, mode, checkedAt, endpoint, finalStatus, limitations };
}

export function soleUrl(inputs: string[]): TypedUrl {
  const typed = inputs.length === 1 ? typedUrl(urlIn(inputs[0] ?? "")) : null;
  if (!typed) throw new UsageError("give one http or https URL");
  warnOfCredential(typed, notice);
  return typed;
}

/** `lines` are pairs of our own label and text that may be the server's. */
export function emitReport(
  options: OutputOptions,
  report: ReturnType<typeof mcpreflightReport<keyof typeof EXIT_CODES>>,
  lines: Line[],
): void {
  const markdown = [
    `### ${report.finalStatus}: ${codeSpan(report.endpoint ?? "")}`,
    lines.map(([label, text]) => `- **${label}** ${codeSpan(text)}`).join("\n"),
    report.limitations.join(" "),
  ];
  emit(options, { json: () => visibleJson(report), markdown: () => markdown.join("\n\n") });
  process.exitCode = EXIT_CODES[report.finalStatus];
}
