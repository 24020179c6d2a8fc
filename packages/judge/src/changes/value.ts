import type { Json } from "@mcp-trust/core";
import { identityOf, sameValue } from "@mcp-trust/drift";
import { type Change, changeAt, type Site } from "./change.ts";
import { howValueMoved } from "./phrases.ts";
import { swapInValue } from "./text/destinations.ts";
import { textChange } from "./text/text.ts";

const isTextOrAbsent = (value: Json | undefined): boolean => typeof (value ?? "") === "string";

export function isReordered({ before, after }: Site): boolean {
  if (!Array.isArray(before) || !Array.isArray(after)) return false;
  return sameValue(before.map(identityOf).sort(), after.map(identityOf).sort());
}

/** For a value that no rule knows better: it is there to be read, so it counts as wording. */
export function valueChange(site: Site, subject: string, label?: string): Change {
  const { before, after } = site;
  if (isTextOrAbsent(before) && isTextOrAbsent(after) && (before || after))
    return textChange(site, subject, label);
  if (isReordered(site))
    return changeAt(site, "other_change", "cosmetic", `${subject} changed only in order`);
  return (
    swapInValue(site, subject, label) ??
    changeAt(site, "other_change", "wording", `${subject} ${howValueMoved(before, after)}`)
  );
}
