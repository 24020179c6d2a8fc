import { visible } from "@mcp-trust/core";
import type { CheckReport, Status } from "@mcp-trust/engine";
import type { Level } from "@mcp-trust/judge";
import type { Paint, Style } from "../output.ts";
import { labelOf, notCheckedLine, type Result, reasonOf, serverCardLine, summaryOf } from "./result.ts";

const STATUS_COLOURS: Record<Status, Style> = {
  FAIL: "red",
  UNKNOWN: "yellow",
  AUTH_GATED: "cyan",
  PASS: "green",
};
const LEVEL_COLOURS: Record<Level, Style> = { error: "red", warn: "yellow", info: "dim" };
const WORST_FIRST = Object.keys(STATUS_COLOURS);
const INDENT = " ".repeat(9);

function reportLines(report: CheckReport, paint: Paint): string[] {
  const fix = (text: string): string => `${INDENT}${paint("dim", `Fix: ${text}`)}`;
  const reason = reasonOf(report);
  const findings = report.findings.flatMap(({ id, level, message, fix: advice }) => {
    const head = `  ${paint(LEVEL_COLOURS[level], level.padEnd(5))}  ${paint("bold", id)}`;
    const isFault = level !== "info" || report.failedOn.includes(id);
    return isFault ? [head, INDENT + visible(message), fix(advice)] : [`${head}  ${visible(message)}`];
  });
  const points = report.deductions.map(({ title, points }) => `${title} (-${points})`);
  const isHeldBack = report.grade === "B" && (report.score ?? 0) >= 90;
  return [
    ...(reason === null ? [] : [`  ${visible(reason)}`]),
    ...findings,
    ...(report.serverCard ? [`  ${serverCardLine(report.serverCard)}`] : []),
    ...(points.length > 0 ? [`  Points lost: ${points.join("; ")}.`] : []),
    ...(isHeldBack ? [`  ${visible(report.shortOfA.join(" "))}`] : []),
    ...(report.failedOn.includes("min-grade") ? ["  The grade is below --min-grade."] : []),
  ];
}

export function worstResultsFirst(results: Result[]): Result[] {
  const rank = (result: Result): number =>
    "report" in result ? WORST_FIRST.indexOf(result.report.status) : 9;
  return results.toSorted((a, b) => rank(a) - rank(b));
}

export function checkText(results: Result[], paint: Paint): string {
  const blocks = worstResultsFirst(results).map((result) => {
    if ("skipped" in result)
      return `${paint("dim", "SKIPPED")}  ${visible(result.name ?? "")}: ${result.skipped}`;
    const { report, target } = result;
    const status = paint("bold", paint(STATUS_COLOURS[report.status], report.status));
    return [
      `${status}  ${visible(labelOf(target))}  ${summaryOf(report)}`,
      ...reportLines(report, paint),
    ].join("\n");
  });
  return [...blocks, paint("dim", `Not checked: ${visible(notCheckedLine(results))}.`)].join("\n\n");
}
