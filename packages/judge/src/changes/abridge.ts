import { clip, type Json } from "@mcp-trust/core";
import { canonical, type WordEdit } from "@mcp-trust/drift";
import type { Change } from "./change.ts";
import { worstFirst } from "./severity.ts";

const MAX_CHANGES = 10;
const MAX_BYTES = 4096;
const MAX_EDITS = 12;
/** Characters kept of each value. The later ones are for text that takes six bytes a character in JSON. */
const WIDTHS = [160, 40, 10];

const bytesOf = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;

/** A long object or array becomes the start of its JSON text. */
function shortValue(value: Json, width: number): Json {
  const text = typeof value === "string" ? value : canonical(value);
  return text.length > width ? clip(text, width) : value;
}

const lastOf = (text: string, length: number): string => text.slice(-length).replace(/^[\udc00-\udfff]/, "");

/** Of an unchanged run, only the ends that touch an edit are kept. */
function shortWords(words: WordEdit[], width: number): WordEdit[] {
  const context = Math.ceil(width / 4);
  const kept = words.slice(0, MAX_EDITS).map(({ op, text }, index): WordEdit => {
    if (op !== "same") return { op, text: clip(text, width) };
    if (text.length <= 2 * context) return { op, text };
    const start = index === 0 ? "…" : clip(text, context);
    return { op, text: index === words.length - 1 && index > 0 ? start : start + lastOf(text, context) };
  });
  return words.length > MAX_EDITS ? [...kept, { op: "same", text: "…" }] : kept;
}

function shortChange(change: Change, width: number): Change {
  return {
    ...change,
    tool: change.tool && clip(change.tool, Math.max(width, 128)),
    pointer: clip(change.pointer, 2 * width),
    before: shortValue(change.before, width),
    after: shortValue(change.after, width),
    words: change.words && shortWords(change.words, width),
  };
}

/** The worst changes, shortened to fit a feed. `cut` tells whether anything at all was left out. */
export function abridge(changes: Change[]): { changes: Change[]; cut: boolean } {
  const kept: Change[] = [];
  let shortened = false;
  for (const change of worstFirst(changes).slice(0, MAX_CHANGES)) {
    // Only the worst change is squeezed until it fits; a later one is left out instead.
    const widths = kept.length === 0 ? WIDTHS : WIDTHS.slice(0, 1);
    const short = widths
      .map((width) => shortChange(change, width))
      .find((form) => bytesOf([...kept, form]) <= MAX_BYTES);
    if (!short) break;
    kept.push(short);
    shortened ||= JSON.stringify(short) !== JSON.stringify(change);
  }
  return { changes: kept, cut: shortened || kept.length < changes.length };
}
