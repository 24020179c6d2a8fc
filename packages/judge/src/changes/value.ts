import type { Json } from "@mcp-trust/core";
import { identityOf, sameValue } from "@mcp-trust/drift";
import { type Change, type ChangeType, changeAt, type Site } from "./change.ts";
import { howValueMoved } from "./phrases.ts";
import type { Severity } from "./severity.ts";
import { swapInValue } from "./text/destinations.ts";
import { textChange } from "./text/text.ts";

const isTextOrAbsent = (value: Json | undefined): boolean => typeof (value ?? "") === "string";

export function isReordered({ before, after }: Site): boolean {
  if (!Array.isArray(before) || !Array.isArray(after)) return false;
  return sameValue(before.map(identityOf).sort(), after.map(identityOf).sort());
}

/** A change whose sentence gives the old value and the new one. */
export function fromTo(site: Site, type: ChangeType, severity: Severity, subject: string): Change {
  return changeAt(site, type, severity, `${subject} ${howValueMoved(site.before, site.after)}`);
}

/** For a value that no rule knows better: it is there to be read, so it counts as wording. */
export function valueChange(site: Site, subject: string, label?: string): Change {
  const { before, after } = site;
  if (isTextOrAbsent(before) && isTextOrAbsent(after) && (before || after))
    return textChange(site, subject, label);
  if (isReordered(site))
    return changeAt(site, "other_change", "cosmetic", `${subject} changed only in order`);
  return swapInValue(site, subject, label) ?? fromTo(site, "other_change", "wording", subject);
}
