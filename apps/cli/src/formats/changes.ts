import { clip, visible } from "@mcp-trust/core";
import { type ShownChange, wordsOf } from "@mcp-trust/engine";
import type { Severity, WordEdit } from "@mcp-trust/judge";
import type { Paint, Style } from "./output.ts";

const CONTEXT = 60;
const LONGEST_EDIT = 2000;
const COLOURS: Record<Severity, Style> = {
  review: "red",
  breaking: "magenta",
  additive: "green",
  wording: "yellow",
  cosmetic: "dim",
};

/** One line, with long unchanged stretches left out. */
function shown({ op, text }: WordEdit): string {
  const isLong = op === "same" && text.length > 2 * CONTEXT;
  const kept = isLong ? `${text.slice(0, CONTEXT)} … ${text.slice(-CONTEXT)}` : clip(text, LONGEST_EDIT);
  return visible(kept.replace(/\r?\n/g, "↵"));
}

export function changeLines(changes: ShownChange[], paint: Paint): string[] {
  const edit = (word: WordEdit): string =>
    word.op === "same"
      ? shown(word)
      : word.op === "added"
        ? paint("green", `{+${shown(word)}+}`)
        : paint("red", `[-${shown(word)}-]`);
  return changes.flatMap((change) => [
    `  ${paint(COLOURS[change.severity], change.severity.padEnd(8))}  ${visible(change.sentence)}`,
    ...(wordsOf(change).length > 0 ? [`            ${wordsOf(change).map(edit).join("")}`] : []),
  ]);
}

/** For `fenced`. Server text goes only there, behind a marker, where nothing is a link or a mention. */
export function diffLines(changes: ShownChange[]): string[] {
  const side = (words: WordEdit[], mark: string, without: WordEdit["op"]): string[] => {
    const kept = words.filter(({ op }) => op !== without);
    return kept.length > 0 ? [`${mark} ${kept.map(shown).join("")}`] : [];
  };
  return changes.flatMap((change) => {
    const words = wordsOf(change);
    const diff = [...side(words, "-", "added"), ...side(words, "+", "removed")];
    return [`# ${change.severity}: ${visible(change.sentence)}`, ...diff];
  });
}

export function fenced(lines: string[]): string[] {
  return lines.length > 0 ? ["```diff", ...lines, "```", ""] : [];
}
