import { asObject, isObject, type Json, pointerTo } from "@mcp-trust/core";
import { keysOfBoth, member, sameValue } from "@mcp-trust/drift";
import { type Change, changeAt, type Site } from "../change.ts";
import { quote } from "../phrases.ts";
import type { Severity } from "../severity.ts";
import { valueChange } from "../value.ts";

interface Hint {
  byDefault: boolean;
  /** The specification gives the hint no meaning in a read-only tool. */
  forWriters: boolean;
  on: [Severity, string];
  off: [Severity, string];
}

const HINTS = new Map<string, Hint>(
  Object.entries({
    readOnlyHint: {
      byDefault: false,
      forWriters: false,
      on: ["wording", "now says it is read-only"],
      off: ["review", "no longer says it is read-only"],
    },
    destructiveHint: {
      byDefault: true,
      forWriters: true,
      on: ["review", "no longer says it is non-destructive"],
      off: ["wording", "now says it is non-destructive"],
    },
    idempotentHint: {
      byDefault: false,
      forWriters: true,
      on: ["wording", "now says it is safe to repeat"],
      off: ["wording", "no longer says it is safe to repeat"],
    },
    openWorldHint: {
      byDefault: true,
      forWriters: false,
      on: ["additive", "may now reach outside systems"],
      off: ["wording", "now says it reaches no outside systems"],
    },
  } satisfies Record<string, Hint>),
);

/** Hints that only spell out their defaults give no change. `tool` is quoted already. */
export function annotationChanges(whole: Site, tool: string): Change[] {
  const [before, after] = [asObject(whole.before), asObject(whole.after)];
  const isMalformed = [whole.before, whole.after].some((value) => value !== undefined && !isObject(value));
  const changes = isMalformed ? [valueChange(whole, `the annotations field of ${tool}`)] : [];
  for (const key of keysOfBoth(before, after)) {
    const site = {
      pointer: pointerTo(whole.pointer, key),
      before: member(before, key),
      after: member(after, key),
    };
    if (sameValue(site.before ?? null, site.after ?? null)) continue;
    const hint = HINTS.get(key);
    if (!hint) {
      const subject = key === "title" ? `the title of ${tool}` : `the annotation ${quote(key)} of ${tool}`;
      changes.push(valueChange(site, subject));
      continue;
    }
    const holds = (value: Json | undefined): boolean => (typeof value === "boolean" ? value : hint.byDefault);
    if (holds(site.before) === holds(site.after)) {
      const isOdd = [site.before, site.after].some((value) => typeof (value ?? false) !== "boolean");
      if (isOdd) changes.push(valueChange(site, `the annotation ${quote(key)} of ${tool}`));
      continue;
    }
    const [severity, says] = holds(site.after) ? hint.on : hint.off;
    // A tool that calls itself destructive deserves a look even if it also says that it only reads.
    const isOutspoken = severity === "review" && site.after === true;
    if (!hint.forWriters || after.readOnlyHint !== true || isOutspoken) {
      changes.push(changeAt(site, "annotation_flipped", severity, `${tool} ${says}`));
    }
  }
  return changes;
}
