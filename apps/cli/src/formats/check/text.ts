import { asksForChange, visible } from "@mcp-trust/core";
import type { CheckReport, Status } from "@mcp-trust/engine";
import { type Level, wholePoints } from "@mcp-trust/judge";
import { changeLines } from "../changes.ts";
import type { Paint, Style } from "../output.ts";
import {
  agreementOf,
  fileOf,
  labelOf,
  notCheckedLine,
  type Result,
  reasonOf,
  serverCardLine,
  statusOf,
  summaryOf,
} from "./result.ts";

const STATUS_COLOURS: Record<Status | "SKIPPED", Style> = {
  FAIL: "red",
  UNKNOWN: "yellow",
  AUTH_GATED: "cyan",
  PASS: "green",
  SKIPPED: "dim",
};
const LEVEL_COLOURS: Record<Level, Style> = { error: "red", warn: "yellow", info: "dim" };
const WORST_FIRST = Object.keys(STATUS_COLOURS);
const INDENT = " ".repeat(9);

function findingLines(
  { findings, failedOn, index }: Pick<CheckReport, "findings" | "failedOn" | "index">,
  paint: Paint,
): string[] {
  const fix = (text: string): string => `${INDENT}${paint("dim", `Fix: ${text}`)}`;
  return findings.flatMap(({ id, level, message, fix: advice }) => {
    const head = `  ${paint(LEVEL_COLOURS[level], level.padEnd(5))}  ${paint("bold", id)}`;
    const isFault = level !== "info" || failedOn.includes(id);
    if (!isFault) return [`${head}  ${visible(message)}`];
    const evidence =
      id === "differs_from_index" && index
        ? [visible(index.summary), ...changeLines(index.changes, paint)]
        : [visible(message)];
    return [head, ...evidence.map((line) => INDENT + line), ...(asksForChange(advice) ? [fix(advice)] : [])];
  });
}

function reportLines(report: CheckReport, paint: Paint): string[] {
  const reason = reasonOf(report);
  const points = report.deductions.map(({ title, points }) => `${title} (-${wholePoints(points)})`);
  const isHeldBack = report.grade === "B" && (report.score ?? 0) >= 90;
  return [
    ...(reason === null ? [] : [`  ${visible(reason)}`]),
    ...findingLines(report, paint),
    ...agreementOf(report).map((line) => `  ${line}`),
    ...(report.serverCard ? [`  ${serverCardLine(report.serverCard)}`] : []),
    ...(points.length > 0 ? [`  Points lost: ${points.join("; ")}.`] : []),
    ...(isHeldBack ? [`  ${visible(report.shortOfA.join(" "))}`] : []),
    ...(report.failedOn.includes("min-grade") ? ["  The grade is below --min-grade."] : []),
  ];
}

export function worstResultsFirst(results: Result[]): Result[] {
  const rank = (result: Result): number => WORST_FIRST.indexOf(statusOf(result));
  return results.toSorted((a, b) => rank(a) - rank(b));
}

export function checkText(results: Result[], paint: Paint): string {
  const spansFiles = new Set(results.flatMap((result) => fileOf(result) ?? [])).size > 1;
  const blocks = worstResultsFirst(results).map((result) => {
    const status = paint(STATUS_COLOURS[statusOf(result)], statusOf(result));
    const file = spansFiles && fileOf(result);
    const where = file ? [paint("dim", `  In ${visible(file)}`)] : [];
    if ("skipped" in result)
      return [
        `${status}  ${visible(`${result.name ?? ""}: ${result.skipped}`)}`,
        ...where,
        ...findingLines(result, paint),
      ].join("\n");
    const { report, target } = result;
    return [
      `${paint("bold", status)}  ${visible(labelOf(target))}  ${summaryOf(report)}`,
      ...where,
      ...reportLines(report, paint),
    ].join("\n");
  });
  return [...blocks, paint("dim", `Not checked: ${visible(notCheckedLine(results))}.`)].join("\n\n");
}
