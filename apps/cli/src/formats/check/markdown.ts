import { codeSpan } from "../output.ts";
import {
  type Checked,
  labelOf,
  notCheckedLine,
  type Result,
  reasonOf,
  serverCardLine,
  summaryOf,
} from "./result.ts";
import { worstResultsFirst } from "./text.ts";

function section({ target, report }: Checked): string {
  const reason = reasonOf(report);
  const findings = report.findings.map(({ id, level, message, fix }) => {
    const advice = level === "info" ? "" : `\n  - Fix: ${fix.replaceAll("$", "\\$")}`;
    return `- **${level}** \`${id}\`: ${codeSpan(message)}${advice}`;
  });
  const points = report.deductions.map(({ title, points }) => `- **-${points}** ${title}`);
  const below = report.failedOn.includes("min-grade") ? ["- The grade is below `--min-grade`."] : [];
  return [
    `### ${report.status}: ${codeSpan(labelOf(target))}`,
    summaryOf(report),
    reason && codeSpan(reason),
    [...findings, ...points, ...below].join("\n"),
    report.serverCard && serverCardLine(report.serverCard),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function checkMarkdown(results: Result[]): string {
  const sections = worstResultsFirst(results).map((result) =>
    "skipped" in result
      ? `### SKIPPED: ${codeSpan(result.name ?? "")}\n\n${result.skipped}`
      : section(result),
  );
  return [...sections, `Not checked: ${codeSpan(notCheckedLine(results))}`].join("\n\n");
}
