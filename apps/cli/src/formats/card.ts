import { CARD_RULES, type CheckResult, CORS_HEADERS, type DiscoveryReport } from "@mcp-trust/card";
import { asksForChange, visible } from "@mcp-trust/core";
import { codeSpan, type Paint, type Style } from "./output.ts";
import { sarifLog, withFix } from "./sarif.ts";

export const LEVEL_WORDS = { must: "MUST", should: "SHOULD", info: "note" };
const ID_WIDTH = Math.max(...CARD_RULES.map(({ id }) => id.length));

function statusOf({ status, noted, level }: CheckResult): [word: string, colour: Style] {
  if (noted) return ["noted", "cyan"];
  if (status === "fail") return ["FAIL", level === "must" ? "red" : "yellow"];
  return status === "pass" ? ["pass", "green"] : ["skipped", "dim"];
}

/** Runs of results about one document. Those about the search as a whole have no subject. */
function blocksOf({ results, mcpUrl }: DiscoveryReport): { heading: string; results: CheckResult[] }[] {
  const blocks: { heading: string; results: CheckResult[] }[] = [];
  for (const [at, result] of results.entries()) {
    const kind = result.id === "catalog.json" ? "Catalog" : result.id === "card.json" ? "Card" : null;
    if (at === 0) blocks.push({ heading: mcpUrl, results: [] });
    else if (kind) blocks.push({ heading: `${kind}: ${result.subject ?? "none"}`, results: [] });
    blocks.at(-1)?.results.push(result);
  }
  return blocks;
}

function corsHeaders({ results }: DiscoveryReport): string[] {
  const isNeeded = results.some(({ id, status }) => id.startsWith("hosting.cors-") && status === "fail");
  return isNeeded ? Object.entries(CORS_HEADERS).map((header) => header.join(": ")) : [];
}

const CORS_ADVICE =
  "Add these headers to the card's answers to GET and OPTIONS, and answer OPTIONS with 204:";

export function cardText(report: DiscoveryReport, paint: Paint): string {
  const line = (result: CheckResult): string => {
    const [word, colour] = statusOf(result);
    const cells = [
      paint(colour, word.padEnd(7)),
      LEVEL_WORDS[result.level].padEnd(6),
      result.id.padEnd(ID_WIDTH),
      visible(result.detail),
      ...(asksForChange(result.fix) ? [`${paint("bold", "Fix:")} ${visible(result.fix)}`] : []),
      paint("dim", `[${result.spec.label}]`),
    ];
    return `  ${cells.join("  ")}`;
  };
  const headers = corsHeaders(report);
  return [
    ...blocksOf(report).map(({ heading, results }) => [
      paint("bold", visible(heading)),
      ...results.map(line),
    ]),
    headers.length > 0 ? [CORS_ADVICE, ...headers.map((header) => `  ${header}`)] : [],
    [...report.notChecked.map((what) => `Not checked: ${visible(what)}.`), paint("bold", report.summary)],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

export function cardMarkdown(report: DiscoveryReport): string {
  const item = (result: CheckResult): string => {
    const { id, level, detail, fix, spec } = result;
    const [word] = statusOf(result);
    const advice = asksForChange(fix) ? ` Fix: ${codeSpan(fix)}` : "";
    const outcome = `${fix ? `**${word}**` : word}, ${LEVEL_WORDS[level]}`;
    const source = `[${spec.label.replaceAll("$", "\\$")}](${spec.url})`;
    return `- ${outcome} \`${id}\`: ${codeSpan(detail)}${advice} (${source})`;
  };
  const headers = corsHeaders(report);
  return [
    ...blocksOf(report).map(
      ({ heading, results }) => `### ${codeSpan(heading)}\n\n${results.map(item).join("\n")}`,
    ),
    ...(headers.length > 0 ? [CORS_ADVICE, ["```http", ...headers, "```"].join("\n")] : []),
    ...report.notChecked.map((what) => `Not checked: ${codeSpan(what)}`),
    `**${report.summary}**`,
  ].join("\n\n");
}

export function cardSarif(report: DiscoveryReport, file: string | undefined): object {
  const rules = CARD_RULES.map((rule) => ({
    ...rule,
    why: `${LEVEL_WORDS[rule.level]}: ${rule.title}.`,
    help: `${rule.fix} Source: ${rule.spec.label}, ${rule.spec.url}`,
    tags: [],
  }));
  const faults = report.results.flatMap(({ id, level, title, detail, fix, subject }) => {
    const about = subject ?? report.mcpUrl;
    const text = withFix(`${about}: Not met: ${title}. Seen: ${detail}.`, fix);
    return fix === undefined ? [] : [{ id, level, text, about, file }];
  });
  const isUnsure = report.results.some(({ id, status }) => id === "card.found" && status === "skip");
  const unmeasured = [...(isUnsure ? [report.summary] : []), ...report.notChecked];
  return sarifLog(rules, faults, { isWhole: report.answered, unmeasured });
}
