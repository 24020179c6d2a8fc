import { type Level, RULES } from "@mcp-trust/judge";
import { type SarifLevel, sarifLog } from "../sarif.ts";
import { checkedOf, labelOf, type Result } from "./result.ts";

const LEVELS: Record<Level, SarifLevel> = { error: "error", warn: "warning", info: "note" };

export function checkSarif(results: Result[]): object {
  const checked = checkedOf(results);
  const unmeasured = checked
    .filter(({ report }) => report.status === "UNKNOWN")
    .map(({ target, report }) => `${labelOf(target)}: ${report.reason}`);
  const rules = RULES.map(({ id, level, title, why, fix, source, owasp }) => ({
    id,
    level: LEVELS[level],
    title,
    why,
    help: `${fix} Source: ${source}`,
    tags: owasp.length > 0 ? ["security", ...owasp] : [],
  }));
  const found = checked.flatMap(({ target, report }) =>
    report.findings.map(({ id, level, message, fix, tools }) => ({
      id,
      level: LEVELS[level],
      text: `${labelOf(target)}: ${message} Fix: ${fix}`,
      about: target.shown,
      file: target.source?.path,
      line: target.source?.lineOf(target.subject.kind === "url" ? target.name : tools?.[0]),
    })),
  );
  return sarifLog(rules, found, { isWhole: checked.length > 0 && unmeasured.length === 0, unmeasured });
}
