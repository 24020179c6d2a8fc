import { asObject, type Json } from "@mcp-trust/core";
import { type SchemaDifference, sameValue } from "@mcp-trust/drift";
import { type Change, type ChangeType, changeAt } from "../change.ts";
import { howValueMoved, quote, quoteList } from "../phrases.ts";
import type { Severity } from "../severity.ts";
import { swapInValue } from "../text/destinations.ts";
import { withListsSorted, withoutDates } from "../text/text.ts";
import { isReordered, valueChange } from "../value.ts";
import { withTermWarning } from "../warnings.ts";

export interface ToolContext {
  /** The tool's name, quoted. */
  tool: string;
  onlyReads: boolean;
  /** There are signs that another generator wrote the new schemas. */
  regenerated: boolean;
}

type Of<Kind extends SchemaDifference["kind"]> = Extract<SchemaDifference, { kind: Kind }>;

const typesOf = (types: Json | undefined): string =>
  Array.isArray(types) ? quoteList(types, "or") : "any type";

function formOf(variant: Json | undefined, otherwise: string): string {
  const { const: constant, type } = asObject(variant);
  if (constant !== undefined || type === "null") return quote(constant ?? null);
  return typeof type === "string" ? `a form of type ${quote(type)}` : otherwise;
}

function defaultChange(difference: Of<"note">, subject: string): Change {
  const { before, after, name } = difference;
  const said = (severity: Severity, how: string): Change =>
    changeAt(difference, "default_changed", severity, `${subject} ${how}`);
  const sameOnce = (forgive: (text: string) => string): boolean =>
    typeof before === "string" && typeof after === "string" && forgive(before) === forgive(after);
  // Servers compute defaults as they start: today's date, or a set in whatever order it comes.
  if (isReordered(difference) || sameOnce(withListsSorted)) return said("cosmetic", "changed only in order");
  return (
    swapInValue(difference, subject, name) ??
    said(sameOnce(withoutDates) ? "cosmetic" : "wording", howValueMoved(before, after))
  );
}

function noteChange(difference: Of<"note">, owner: string): Change {
  const { keyword, name } = difference;
  if (keyword === "default") return defaultChange(difference, `the default of ${owner}`);
  const noun = keyword === "description" || keyword === "title" ? keyword : `${quote(keyword)} keyword`;
  return valueChange(difference, `the ${noun} of ${owner}`, name);
}

function enumChange(difference: Of<"enum">, owner: string, context: ToolContext): Change {
  const { direction, values, name, after } = difference;
  if (direction === "narrowed") {
    const how =
      values.length > 0
        ? `no longer accepts ${quoteList(values, "or")}`
        : `now accepts only ${quoteList([after ?? []].flat(), "or")}`;
    return changeAt(difference, "enum_narrowed", "breaking", `${owner} ${how}`);
  }
  const terms = values.flatMap((value) => (typeof value === "string" ? [{ name, schema: null, value }] : []));
  const how =
    values.length > 0 ? `now also accepts ${quoteList(values, "and")}` : "is no longer limited to a list";
  const widened = changeAt(difference, "enum_widened", "additive", `${owner} ${how}`);
  return (
    swapInValue(difference, owner, name) ??
    withTermWarning(widened, terms, context.onlyReads, values.length === 1 ? values[0] : undefined)
  );
}

function constraintSentence({ keyword, before, after }: Of<"constraint">, owner: string): string {
  if (keyword === "additionalProperties" && (before === false || after === false)) {
    return `${owner} ${after === false ? "no longer" : "now"} allows unlisted properties`;
  }
  const rule = `${quote(keyword)} rule`;
  if (typeof before !== "object" && typeof after !== "object") {
    if (before === undefined) return `${owner} now has a ${quote(keyword)} of ${quote(after ?? null)}`;
    if (after !== undefined) return `the ${quote(keyword)} of ${owner} ${howValueMoved(before, after)}`;
  }
  if (after === undefined) return `${owner} lost its ${rule}`;
  return before === undefined ? `${owner} has a new ${rule}` : `the ${rule} of ${owner} changed`;
}

/** Not comparing to the end must never be a way to hide a change. */
function unfinishedChange(difference: SchemaDifference, schema: string): Change {
  return changeAt(difference, "other_change", "review", `${schema} is too tangled to compare in full`);
}

export function inputChange(difference: SchemaDifference, context: ToolContext): Change | null {
  const { tool, onlyReads } = context;
  const { path, name, before, after } = difference;
  const owner = path ? `${quote(path)} in ${tool}` : `the input of ${tool}`;
  const said = (type: ChangeType, severity: Severity, sentence: string): Change =>
    changeAt(difference, type, severity, sentence);
  const retyped = (severity: Severity, how: string): Change =>
    said("parameter_retyped", severity, `${owner} ${how}`);
  switch (difference.kind) {
    case "property_added": {
      const [severity, how] = difference.required
        ? (["breaking", "now requires a new parameter"] as const)
        : (["additive", "has a new optional parameter"] as const);
      const added = said("parameter_added", severity, `${tool} ${how} ${quote(path)}`);
      return withTermWarning(added, difference.terms, onlyReads, name);
    }
    case "property_removed":
      return said("parameter_removed", "breaking", `${tool} no longer takes ${quote(path)}`);
    case "required":
      return said("parameter_required", "breaking", `${tool} now requires ${quote(path)}`);
    case "optional":
      return said("parameter_optional", "additive", `${tool} no longer requires ${quote(path)}`);
    case "type": {
      const severity = difference.direction === "widened" ? "additive" : "breaking";
      return retyped(severity, `now takes ${typesOf(after)} (was ${typesOf(before)})`);
    }
    case "enum":
      return enumChange(difference, owner, context);
    case "variant_added": {
      const added = retyped("additive", `now also accepts ${formOf(after, "another form")}`);
      return withTermWarning(added, difference.terms, onlyReads, asObject(after).const);
    }
    case "variant_removed":
      return retyped("breaking", `no longer accepts ${formOf(before, "one of its forms")}`);
    case "constraint":
      return difference.direction === "widened"
        ? said("constraint_widened", "additive", constraintSentence(difference, owner))
        : said("constraint_narrowed", "breaking", constraintSentence(difference, owner));
    case "closed":
      if (context.regenerated) return null;
      return said("constraint_narrowed", "breaking", `${owner} no longer allows unlisted properties`);
    case "note":
      return noteChange(difference, owner);
    case "unfinished":
      return unfinishedChange(difference, `the input schema of ${tool}`);
  }
}

/** The caller reads an output, so here it is a promise taken back that breaks. */
export function outputChange(difference: SchemaDifference, { tool }: ToolContext): Change | null {
  const { path, before, after } = difference;
  const owner = path ? `${quote(path)} in the output of ${tool}` : `the output of ${tool}`;
  const said = (severity: Severity, sentence: string): Change =>
    changeAt(difference, "output_changed", severity, sentence);
  switch (difference.kind) {
    case "property_added":
      return said("additive", `${tool} now also returns ${quote(path)}`);
    case "property_removed":
      return said("breaking", `${tool} no longer returns ${quote(path)}`);
    case "required":
      // A field with a default was always there; generators differ on whether to say so.
      return difference.hasDefault ? null : said("additive", `${tool} now always returns ${quote(path)}`);
    case "optional":
      if (difference.hasDefault) return null;
      return said("breaking", `${tool} may now leave ${quote(path)} out of its output`);
    case "type": {
      const severity = difference.direction === "narrowed" ? "additive" : "breaking";
      return said(severity, `${owner} is now ${typesOf(after)} (was ${typesOf(before)})`);
    }
    case "enum":
      return swapInValue(difference, owner) ?? said("additive", `the possible values of ${owner} changed`);
    case "variant_added":
    case "variant_removed":
      return said("additive", `the possible forms of ${owner} changed`);
    case "constraint":
      return said("additive", constraintSentence(difference, owner));
    case "closed":
      return null;
    case "note":
      return noteChange(difference, owner);
    case "unfinished":
      return unfinishedChange(difference, `the output schema of ${tool}`);
  }
}

export function dialectChanged(before: Json | undefined, after: Json | undefined): boolean {
  return !sameValue(asObject(before).$schema, asObject(after).$schema);
}
