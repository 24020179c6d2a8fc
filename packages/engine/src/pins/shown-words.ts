import { asObject, asString, type Json } from "@mcp-trust/core";
import type { Severity, WordEdit } from "@mcp-trust/judge";

/** A change from a comparison or from a feed. Some have no more than a sentence. */
export interface ShownChange {
  severity: Severity;
  sentence: string;
  type?: string;
  after?: Json;
  words?: WordEdit[] | null;
}

/** The words that a reviewer should read. All that a model will read of something new counts as added. */
export function wordsOf({ type, after, words }: ShownChange): WordEdit[] {
  const isNew = type === "tool_added" || type === "parameter_added";
  const text = isNew && asString(asObject(after).description);
  return text ? [{ op: "added", text }] : (words ?? []);
}
