import { diffArrays } from "diff";

export interface WordEdit {
  op: "same" | "added" | "removed";
  text: string;
}

// Repeats are bounded, because an unbounded one can exhaust the regex stack on megabytes of text.
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}]|\s{1,256}|[\p{L}\p{N}_]{1,64}(?:[.@'’-][\p{L}\p{N}_]{1,64}){0,8}|./gsu;

const SEARCH_STEPS_PER_TOKEN = 128;
const COMPARISONS_PER_TEXT = 2 ** 22;
const EDITS_ALWAYS_TRIED = 16;

export function splitWords(text: string): string[] {
  return text.match(WORD) ?? [];
}

export function splitSentences(text: string): string[] {
  return text.split(/(?<=\n|[.!?] )/);
}

/**
 * Myers' search takes D² steps and up to N·D comparisons for D edits in N tokens. Bounding D keeps
 * both linear and, unlike a timeout, gives every machine the same answer.
 */
function editLimit(tokens: number): number {
  const bySteps = Math.sqrt(SEARCH_STEPS_PER_TOKEN * tokens);
  return Math.floor(Math.max(EDITS_ALWAYS_TRIED, Math.min(bySteps, COMPARISONS_PER_TEXT / tokens)));
}

function boundedDiff(before: string[], after: string[]): WordEdit[] | undefined {
  const parts = diffArrays(before, after, { maxEditLength: editLimit(before.length + after.length) });
  return parts?.map(({ added, removed, value }) => ({
    op: added ? "added" : removed ? "removed" : "same",
    text: value.join(""),
  }));
}

function diffMiddle(before: string[], after: string[]): WordEdit[] {
  const [oldText, newText] = [before.join(""), after.join("")];
  const replaced: WordEdit[] = [
    { op: "removed", text: oldText },
    { op: "added", text: newText },
  ];
  if (!oldText || !newText) return replaced;
  return (
    boundedDiff(before, after) ?? boundedDiff(splitSentences(oldText), splitSentences(newText)) ?? replaced
  );
}

/** Joins edits that only a space keeps apart, so that a rewritten phrase reads as one. */
function inPhrases(edits: WordEdit[]): WordEdit[] {
  const phrases: WordEdit[] = [];
  const pending = { removed: "", added: "" };
  const flush = (): void => {
    for (const op of ["removed", "added"] as const) {
      if (pending[op]) phrases.push({ op, text: pending[op] });
      pending[op] = "";
    }
  };
  const isEdit = (edit: WordEdit | undefined): boolean => edit !== undefined && edit.op !== "same";
  for (const [index, { op, text }] of edits.entries()) {
    if (op !== "same") pending[op] += text;
    else if (text === " " && isEdit(edits[index - 1]) && isEdit(edits[index + 1])) {
      pending.removed += text;
      pending.added += text;
    } else {
      flush();
      const last = phrases.at(-1);
      if (last?.op === "same") last.text += text;
      else phrases.push({ op, text });
    }
  }
  flush();
  return phrases;
}

/**
 * The `same` and `removed` parts join to `before`, the `same` and `added` parts to `after`. A text
 * with too many edits is compared by sentence, and failing that is shown as replaced.
 */
export function wordDiff(before: string, after: string): WordEdit[] {
  const [old, next] = [splitWords(before), splitWords(after)];
  const shorter = Math.min(old.length, next.length);
  let head = 0;
  while (head < shorter && old[head] === next[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const edits: WordEdit[] = [
    { op: "same", text: old.slice(0, head).join("") },
    ...diffMiddle(old.slice(head, old.length - tail), next.slice(head, next.length - tail)),
    { op: "same", text: old.slice(old.length - tail).join("") },
  ];
  return inPhrases(edits.filter((edit) => edit.text !== ""));
}
