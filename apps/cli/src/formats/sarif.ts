import { asksForChange, VERSION, visible } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";

/** The levels of findings and of card rules, in SARIF's words. */
const LEVELS = { error: "error", must: "error", warn: "warning", should: "warning", info: "note" };
type Level = keyof typeof LEVELS;

interface SarifRule {
  id: string;
  level: Level;
  title: string;
  why: string;
  help: string;
  tags: string[];
}

interface SarifResult {
  id: string;
  level: Level;
  text: string;
  /** The URL or the like that it is about. */
  about: string;
  file?: string;
  line?: number;
}

/** SARIF reads `[text](url)` as a link, and viewers render more than that. */
function message(text: string): { text: string } {
  return {
    text: visible(text)
      .replace(/[\\[\]<>]/g, "\\$&")
      .replaceAll("://", ":\\/\\/"),
  };
}

/** GitHub wants a path in the repository. A URL has none, so it gets the workflow that checked it. */
function locationOf({ about, file, line = 1 }: SarifResult): object {
  const workflow = /\.github\/workflows\/[^@]+/.exec(process.env.GITHUB_WORKFLOW_REF ?? "")?.[0];
  const path = file ?? workflow ?? about.replace(/^https?:\/\/|\/?[?#].*|\/$/g, "");
  return {
    physicalLocation: {
      artifactLocation: { uri: path.toWellFormed().split("/").map(encodeURIComponent).join("/") },
      region: { startLine: line },
    },
    logicalLocations: [{ fullyQualifiedName: about, kind: "resource" }],
  };
}

/** `unmeasured` says what could not be checked. */
export function sarifLog(
  rules: SarifRule[],
  results: SarifResult[],
  { isWhole, unmeasured }: { isWhole: boolean; unmeasured: string[] },
): object {
  const descriptors = rules.map(({ id, level, title, why, help, tags }) => ({
    id,
    shortDescription: { text: title },
    fullDescription: { text: why },
    help: { text: help },
    defaultConfiguration: { level: LEVELS[level] },
    properties: { tags },
  }));
  const run = {
    tool: { driver: { name: "mcp-trust", version: VERSION, rules: descriptors } },
    invocations: [
      {
        executionSuccessful: isWhole,
        toolExecutionNotifications: unmeasured.map((text) => ({ level: "error", message: message(text) })),
      },
    ],
    results: results.map((result) => ({
      ruleId: result.id,
      level: LEVELS[result.level],
      message: message(result.text),
      locations: [locationOf(result)],
      partialFingerprints: { "targetAndRule/v1": sha256(`${result.about} ${result.id}`) },
    })),
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}

export function withFix(message: string, fix: string | undefined): string {
  return asksForChange(fix) ? `${message} Fix: ${fix}` : message;
}
