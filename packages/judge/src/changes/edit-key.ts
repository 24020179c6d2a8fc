import { asObject, type Json } from "@mcp-trust/core";
import {
  canonical,
  identityOf,
  missingFrom,
  sha256,
  shortHash,
  splitWords,
  type WordEdit,
} from "@mcp-trust/drift";
import type { Change } from "./change.ts";

/**
 * The words that came and went, in no order. Where a diff places an edit depends on the text around
 * it, and so does the punctuation that joins it on; this balance does not.
 */
function wordBalance(words: WordEdit[]): Json {
  const edits = words.filter(({ op }) => op !== "same");
  const balance = new Map<string, number>();
  for (const { op, text } of edits) {
    for (const word of splitWords(text)) {
      if (!/^[\s.,;:]/.test(word)) balance.set(word, (balance.get(word) ?? 0) + (op === "added" ? 1 : -1));
    }
  }
  const moved = [...balance].filter(([, count]) => count !== 0).map(([word, count]) => `${word} ${count}`);
  return moved.length > 0 ? moved.sort() : edits.map(({ op, text }) => [op, text]);
}

/** What was done, without what merely stood around it. */
function essenceOf({ type, tool, pointer, before, after, words, severity }: Change): Json {
  // Positions in a list differ from one endpoint to the next.
  const place = pointer.replace(/\/\d+(?=\/|$)/g, "/-");
  const { id, name, type: declaredType } = asObject(after ?? before);
  if (type === "tool_added" || type === "tool_removed") return tool;
  if (type === "skill_added" || type === "skill_removed") return id ?? name ?? null;
  if (type === "parameter_added") return [place, declaredType ?? null];
  // A new flag comes with the change of text that raised it.
  if (type === "flag_raised" || type === "parameter_removed") return place;
  if (type === "schema_restated" || type === "signature_changed") return null;
  if (words) return severity === "cosmetic" ? null : [place, wordBalance(words)];
  if (!Array.isArray(before) || !Array.isArray(after)) return [place, before, after];
  const only = (items: Json[], others: Json[]): Json => missingFrom(others, items).map(identityOf).sort();
  return [
    place,
    type === "enum_widened" ? [] : only(before, after),
    type === "enum_narrowed" ? [] : only(after, before),
  ];
}

/**
 * Equal for the same edit, whichever tools it was made to and however many. Cosmetic changes count
 * only when there are no others.
 */
export function editKey(changes: Change[]): string {
  const substantial = changes.filter((change) => change.severity !== "cosmetic");
  const essences = (substantial.length > 0 ? substantial : changes).map((change) =>
    identityOf([change.type, change.severity, essenceOf(change)]),
  );
  return shortHash(sha256(canonical([...new Set(essences)].sort())));
}
