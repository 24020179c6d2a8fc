import { clip, plural, visible } from "@mcp-trust/core";
import { type DriftResult, wordsOf } from "@mcp-trust/engine";
import type { Severity, WordEdit } from "@mcp-trust/judge";
import { codeSpan, type Paint, type Style } from "./output.ts";

/** `command` accepts the change. */
type ShownResult = DriftResult & { command?: string };

const CONTEXT = 60;
const LONGEST_EDIT = 2000;
const COLOURS: Record<Severity, Style> = {
  review: "red",
  breaking: "magenta",
  additive: "green",
  wording: "yellow",
  cosmetic: "dim",
};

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

function notesOf({ notMeasured, payees }: DriftResult): string[] {
  const unpinned =
    payees && `Its payee varies, so it is not pinned. It asked to pay ${clip(payees.join(", "), 300)}.`;
  return [notMeasured, unpinned].flatMap((note) => (note ? visible(note) : []));
}

/** One line, with long unchanged stretches left out. */
function shown({ op, text }: WordEdit): string {
  const isLong = op === "same" && text.length > 2 * CONTEXT;
  const kept = isLong ? `${text.slice(0, CONTEXT)} … ${text.slice(-CONTEXT)}` : clip(text, LONGEST_EDIT);
  return visible(kept.replace(/\r?\n/g, "↵"));
}

function approvalOf({ seenHash, command }: ShownResult): [label: string, value: string][] {
  return seenHash && command
    ? [
        ["seenHash", seenHash],
        ["To approve it", command],
      ]
    : [];
}

function asText(server: ShownResult, paint: Paint): string[] {
  const edit = (word: WordEdit): string =>
    word.op === "same"
      ? shown(word)
      : word.op === "added"
        ? paint("green", `{+${shown(word)}+}`)
        : paint("red", `[-${shown(word)}-]`);
  return [
    `${paint("bold", visible(namedUrl(server)))}: ${headline(server)}`,
    ...notesOf(server).map((note) => `  ${note}`),
    ...server.changes.flatMap((change) => [
      `  ${paint(COLOURS[change.severity], change.severity.padEnd(8))}  ${visible(change.sentence)}`,
      ...(wordsOf(change).length > 0 ? [`            ${wordsOf(change).map(edit).join("")}`] : []),
    ]),
    ...approvalOf(server).map(([label, value]) => `  ${label}: ${visible(value)}`),
  ];
}

/** Server text goes only into a fenced block, behind a marker, where nothing is a link or a mention. */
function asMarkdown(server: ShownResult): string[] {
  const side = (words: WordEdit[], mark: string, without: WordEdit["op"]): string[] => {
    const kept = words.filter(({ op }) => op !== without);
    return kept.length > 0 ? [`${mark} ${kept.map(shown).join("")}`] : [];
  };
  const lines = server.changes.flatMap((change) => {
    const words = wordsOf(change);
    const diff = [...side(words, "-", "added"), ...side(words, "+", "removed")];
    return [`# ${change.severity}: ${visible(change.sentence)}`, ...diff];
  });
  lines.push(...notesOf(server).map((note) => `# ${note}`));
  const approval = approvalOf(server).flatMap(([label, value]) => [`${label}: ${codeSpan(value)}`, ""]);
  const title = `### \`${visible(namedUrl(server)).replaceAll("`", "%60")}\`: ${headline(server)}`;
  return [title, "", ...(lines.length > 0 ? ["```diff", ...lines, "```", ""] : []), ...approval];
}

export function driftText(servers: ShownResult[], paint: Paint): string {
  return servers.flatMap((server) => asText(server, paint)).join("\n");
}

export function driftMarkdown(servers: ShownResult[]): string {
  return servers.flatMap(asMarkdown).join("\n");
}
