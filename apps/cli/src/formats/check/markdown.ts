import { type Finding, wholePoints } from "@mcp-trust/judge";
import { diffLines, fenced } from "../changes.ts";
import { codeSpan } from "../output.ts";
import {
  agreementOf,
  type Checked,
  labelOf,
  notCheckedLine,
  type Result,
  reasonOf,
  serverCardLine,
  statusOf,
  summaryOf,
  type Unprobed,
} from "./result.ts";
import { worstResultsFirst } from "./text.ts";

function findingItem({ id, level, message, fix }: Finding): string {
  const advice = level === "info" ? "" : `\n  - Fix: ${fix.replaceAll("$", "\\$")}`;
  return `- **${level}** \`${id}\`: ${codeSpan(message)}${advice}`;
}

function unprobedSection(result: Unprobed): string {
  const heading = `### ${statusOf(result)}: ${codeSpan(result.name ?? "")}`;
  return [heading, codeSpan(result.skipped), result.findings.map(findingItem).join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

function section({ target, report }: Checked): string {
  const reason = reasonOf(report);
  const findings = report.findings.map(findingItem);
  const points = report.deductions.map(({ title, points }) => `- **-${wholePoints(points)}** ${title}`);
  const differs = report.findings.some(({ id }) => id === "differs_from_index");
  const below = report.failedOn.includes("min-grade") ? ["- The grade is below `--min-grade`."] : [];
  return [
    `### ${report.status}: ${codeSpan(labelOf(target))}`,
    summaryOf(report),
    reason && codeSpan(reason),
    [...findings, ...points, ...below].join("\n"),
    differs &&
      fenced(diffLines(report.index?.changes ?? []))
        .join("\n")
        .trim(),
    ...agreementOf(report),
    report.serverCard && serverCardLine(report.serverCard),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function checkMarkdown(results: Result[]): string {
  const sections = worstResultsFirst(results).map((result) =>
    "skipped" in result ? unprobedSection(result) : section(result),
  );
  return [...sections, `Not checked: ${codeSpan(notCheckedLine(results))}`].join("\n\n");
}
