import { clip, type IndexComparison, plural, visible } from "@mcp-trust/core";
import type { DriftResult } from "@mcp-trust/engine";
import { changeLines, diffLines, fenced } from "./changes.ts";
import { codeSpan, type Paint } from "./output.ts";

/** `command` accepts the change. */
type ShownResult = DriftResult & { command?: string };

export function statusOf({ notMeasured, severity }: DriftResult): "not_measured" | "changed" | "unchanged" {
  return notMeasured !== null ? "not_measured" : severity ? "changed" : "unchanged";
}

export function namedUrl({ name, url }: { name?: string; url: string }): string {
  return name === undefined ? url : `${name} (${url})`;
}

function headline(server: DriftResult): string {
  if (server.notMeasured !== null) return "not measured";
  const outcome = server.severity
    ? `${plural(server.changes.length, "change")}, ${server.severity}`
    : "unchanged";
  return server.toolsSeen ? outcome : `${outcome}, tools unseen`;
}

function indexLine({ toolsHash, summary }: IndexComparison): string {
  return toolsHash === null ? `Not compared with the index: ${summary}.` : summary;
}

function notesOf({ notMeasured, payees }: DriftResult): string[] {
  const unpinned =
    payees && `Its payee varies, so it is not pinned. It asked to pay ${clip(payees.join(", "), 300)}.`;
  return [notMeasured, unpinned].flatMap((note) => (note ? visible(note) : []));
}

function approvalOf({ seenHash, command }: ShownResult): [label: string, value: string][] {
  return seenHash && command
    ? [
        ["seenHash", seenHash],
        ["To approve it", command],
      ]
    : [];
}

function indexText({ index, findings: [finding] = [] }: DriftResult, paint: Paint): string[] {
  if (!index) return [];
  if (!finding) return [`  ${visible(indexLine(index))}`];
  const head = `  ${paint("yellow", finding.level)}  ${paint("bold", finding.id)}  ${visible(index.summary)}`;
  return [head, ...changeLines(index.changes, paint).map((line) => `  ${line}`)];
}

function indexMarkdown({ index, findings: [finding] = [] }: DriftResult): string[] {
  if (!index) return [];
  if (!finding) return [codeSpan(indexLine(index)), ""];
  return [
    `**${finding.level}** \`${finding.id}\`: ${index.summary}`,
    "",
    ...fenced(diffLines(index.changes)),
  ];
}

function asText(server: ShownResult, paint: Paint): string[] {
  return [
    `${paint("bold", visible(namedUrl(server)))}: ${headline(server)}`,
    ...notesOf(server).map((note) => `  ${note}`),
    ...changeLines(server.changes, paint),
    ...approvalOf(server).map(([label, value]) => `  ${label}: ${visible(value)}`),
    ...indexText(server, paint),
  ];
}

function asMarkdown(server: ShownResult): string[] {
  const lines = [...diffLines(server.changes), ...notesOf(server).map((note) => `# ${note}`)];
  const approval = approvalOf(server).flatMap(([label, value]) => [`${label}: ${codeSpan(value)}`, ""]);
  const title = `### \`${visible(namedUrl(server)).replaceAll("`", "%60")}\`: ${headline(server)}`;
  return [title, "", ...fenced(lines), ...approval, ...indexMarkdown(server)];
}

export function driftText(servers: ShownResult[], paint: Paint): string {
  return servers.flatMap((server) => asText(server, paint)).join("\n");
}

export function driftMarkdown(servers: ShownResult[]): string {
  return servers.flatMap(asMarkdown).join("\n");
}
