import { VERSION, visible } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import { type Finding, type Level, RULES } from "@mcp-trust/judge";
import type { Target } from "../targets/target.ts";
import { checkedOf, labelOf, type Result } from "./result.ts";

const LEVELS: Record<Level, string> = { error: "error", warn: "warning", info: "note" };

/** SARIF reads `[text](url)` as a link, and viewers render more than that. */
function message(text: string): { text: string } {
  return {
    text: visible(text)
      .replace(/[\\[\]<>]/g, "\\$&")
      .replaceAll("://", ":\\/\\/"),
  };
}

/** GitHub wants a path in the repository. A URL has none, so it gets the workflow that checked it. */
function locationOf({ place, name, shown, subject }: Target, finding: Finding): object {
  const workflow = /\.github\/workflows\/[^@]+/.exec(process.env.GITHUB_WORKFLOW_REF ?? "")?.[0];
  const path = place?.file ?? workflow ?? shown.replace(/^https?:\/\/|\/?\?.*|\/$/g, "");
  const startLine = place?.lineOf(subject.kind === "url" ? name : finding.tools?.[0]) ?? 1;
  return {
    physicalLocation: {
      artifactLocation: { uri: path.split("/").map(encodeURIComponent).join("/") },
      region: { startLine },
    },
    logicalLocations: [{ fullyQualifiedName: shown, kind: "resource" }],
  };
}

export function checkSarif(results: Result[]): object {
  const checked = checkedOf(results);
  const unmeasured = checked.filter(({ report }) => report.status === "UNKNOWN");
  const rules = RULES.map(({ id, level, title, why, fix, source, owasp }) => ({
    id,
    shortDescription: { text: title },
    fullDescription: { text: why },
    help: { text: `${fix} Source: ${source}` },
    defaultConfiguration: { level: LEVELS[level] },
    properties: { tags: owasp.length > 0 ? ["security", ...owasp] : [] },
  }));
  const run = {
    tool: { driver: { name: "mcp-trust", version: VERSION, rules } },
    invocations: [
      {
        executionSuccessful: checked.length > 0 && unmeasured.length === 0,
        toolExecutionNotifications: unmeasured.map(({ target, report }) => ({
          level: "error",
          message: message(`${labelOf(target)}: ${report.reason}`),
        })),
      },
    ],
    results: checked.flatMap(({ target, report }) =>
      report.findings.map((finding) => ({
        ruleId: finding.id,
        level: LEVELS[finding.level],
        message: message(`${labelOf(target)}: ${finding.message} Fix: ${finding.fix}`),
        locations: [locationOf(target, finding)],
        partialFingerprints: { "targetAndRule/v1": sha256(`${target.shown} ${finding.id}`) },
      })),
    ),
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}
