import { isUnreadable } from "@mcp-trust/engine";
import { RULES } from "@mcp-trust/judge";
import { sarifLog, withFix } from "../sarif.ts";
import { checkedOf, labelOf, type Result } from "./result.ts";

export function checkSarif(results: Result[]): object {
  const checked = checkedOf(results);
  const unmeasured = checked
    .filter(({ report }) => report.status === "UNKNOWN")
    .map(({ target, report }) => `${labelOf(target)}: ${report.reason}`)
    .concat(results.filter(isUnreadable).map(({ name, skipped }) => `${name} ${skipped}`));
  const rules = RULES.map((rule) => ({
    ...rule,
    help: `${rule.fix} Source: ${rule.source}`,
    tags: rule.owasp.length > 0 ? ["security", ...rule.owasp] : [],
  }));
  const found = checked.flatMap(({ target, report }) =>
    report.findings.map(({ id, level, message, fix, tools }) => ({
      id,
      level,
      text: `${labelOf(target)}: ${withFix(message, fix)}`,
      about: target.shown,
      file: target.source?.path,
      line: target.source?.lineOf(target.subject.kind === "url" ? target.name : tools?.[0]),
    })),
  );
  const inPackages = results
    .filter((result) => "skipped" in result)
    .flatMap(({ name = "", source, findings }) =>
      findings.map(({ id, level, message, fix }) => {
        return {
          id,
          level,
          text: withFix(message, fix),
          about: name,
          file: source?.path,
          line: source?.lineOf(name),
        };
      }),
    );
  return sarifLog(rules, [...found, ...inPackages], {
    isWhole: checked.length > 0 && unmeasured.length === 0,
    unmeasured,
  });
}
