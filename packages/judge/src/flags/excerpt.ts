import { clip } from "@mcp-trust/core";
import type { FlagMatch } from "./kinds.ts";

export const MATCHES_PER_KIND = 3;
const MATCHED_LENGTH = 300;
const CONTEXT_LENGTH = 80;

export interface Span {
  start: number;
  end: number;
}

export type SentenceMatch = Span & Pick<FlagMatch, "kind" | "signs">;

export type Excerpt = Pick<FlagMatch, "before" | "matched" | "after">;

/** A match within one string, which does not know where that string sits. */
export type TextMatch = Omit<FlagMatch, "pointer">;

/** The span with its context, never cut inside a surrogate pair. */
export function excerpt(text: string, { start, end }: Span, matched = text.slice(start, end)): Excerpt {
  return {
    before: text.slice(Math.max(0, start - CONTEXT_LENGTH), start).replace(/^[\udc00-\udfff]/, ""),
    matched: clip(matched, MATCHED_LENGTH),
    after: text.slice(end, end + CONTEXT_LENGTH).replace(/[\ud800-\udbff]$/, ""),
  };
}

/** The first `limit` matches of a global pattern that cannot match the empty string. */
export function spansOf(text: string, pattern: RegExp, limit = Number.POSITIVE_INFINITY): Span[] {
  const spans: Span[] = [];
  // Not matchAll, which copies the pattern on every call.
  pattern.lastIndex = 0;
  while (spans.length < limit) {
    const found = pattern.exec(text);
    if (!found) break;
    spans.push({ start: found.index, end: pattern.lastIndex });
  }
  pattern.lastIndex = 0;
  return spans;
}
