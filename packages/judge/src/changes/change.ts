import type { Json } from "@mcp-trust/core";
import type { ValueDifference, WordEdit } from "@mcp-trust/drift";
import type { Capability } from "../capabilities/capability.ts";
import type { Severity } from "./severity.ts";

export const CHANGE_TYPES = [
  "tool_added",
  "tool_removed",
  "parameter_added",
  "parameter_removed",
  "parameter_required",
  "parameter_optional",
  "parameter_retyped",
  "enum_narrowed",
  "enum_widened",
  "constraint_narrowed",
  "constraint_widened",
  "default_changed",
  "output_changed",
  "annotation_flipped",
  "text_changed",
  "destination_swapped",
  "destination_added",
  "flag_raised",
  "metadata_changed",
  "schema_restated",
  "skill_added",
  "skill_removed",
  "endpoint_changed",
  "auth_changed",
  "capability_changed",
  "signature_changed",
  "payment_changed",
  "other_change",
] as const;
export type ChangeType = (typeof CHANGE_TYPES)[number];

export interface Change {
  /** Empty for a tool with no name; null in instructions and cards. */
  tool: string | null;
  type: ChangeType;
  /** RFC 6901, inside the tool or the card. */
  pointer: string;
  before: Json;
  after: Json;
  words: WordEdit[] | null;
  sentence: string;
  severity: Severity;
  /** Those of the tool, skill, parameter or value that it adds, if that has any. */
  capabilities?: Capability[];
}

/** Where something differs, and its values. Undefined is absent. */
export type Site = Omit<ValueDifference, "keys">;

export function changeAt(site: Site, type: ChangeType, severity: Severity, sentence: string): Change {
  return {
    tool: null,
    type,
    pointer: site.pointer,
    before: site.before ?? null,
    after: site.after ?? null,
    words: null,
    sentence: sentence.charAt(0).toUpperCase() + sentence.slice(1),
    severity,
  };
}
