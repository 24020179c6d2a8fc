import { asArray, type Json } from "@mcp-trust/core";
import { missingFrom, sameValue } from "../values.ts";
import { constraintDirection, isConstraint, typeDirection } from "./constraints.ts";
import type { SchemaEdit } from "./difference.ts";

type Value = Json | undefined;

const isListOrAbsent = (value: Value): value is Json[] | undefined =>
  value === undefined || Array.isArray(value);

function enumEdits(before: Json[] | undefined, after: Json[] | undefined): SchemaEdit[] {
  if (!before || !after) return [{ kind: "enum", direction: after ? "narrowed" : "widened", values: [] }];
  const moves = [
    { kind: "enum", direction: "narrowed", values: missingFrom(after, before) },
    { kind: "enum", direction: "widened", values: missingFrom(before, after) },
  ] as const;
  return moves.filter((move) => move.values.length > 0);
}

/** What changed between two values of one keyword, neither of which is looked into as a schema. */
export function keywordEdits(keyword: string, before: Value, after: Value): SchemaEdit[] {
  if (sameValue(before, after)) return [];
  if (isListOrAbsent(before) && isListOrAbsent(after)) {
    if (keyword === "enum") return enumEdits(before, after);
    if (keyword === "type") {
      const direction = typeDirection(before, after);
      return direction ? [{ kind: "type", direction }] : [];
    }
    if (keyword === "required" && [...asArray(before), ...asArray(after)].every(isName)) return [];
  }
  if (keyword === "additionalProperties") {
    if (before === undefined && after === false) return [{ kind: "closed" }];
    if (typeof (before ?? after) === "boolean" && (before === undefined || after === undefined)) return [];
  }
  if (!isConstraint(keyword)) return [{ kind: "note", keyword }];
  return [{ kind: "constraint", keyword, direction: constraintDirection(keyword, before, after) }];
}

export function isName(value: Json): value is string {
  return typeof value === "string";
}
