import type { Json } from "@mcp-trust/core";
import type { Term } from "./vocabulary.ts";

/** How the set of valid values moved. `changed` is some of each, or a move we cannot tell. */
export type Direction = "narrowed" | "widened" | "changed";

export type SchemaEdit =
  | { kind: "property_added"; required: boolean; terms: Term[] }
  | { kind: "property_removed" }
  | { kind: "required" | "optional"; hasDefault: boolean }
  | { kind: "type"; direction: Direction }
  /** `values` came or went. There are none when the whole enum did. */
  | { kind: "enum"; direction: "narrowed" | "widened"; values: Json[] }
  | { kind: "variant_added"; terms: Term[] }
  | { kind: "variant_removed" }
  | { kind: "constraint"; keyword: string; direction: Direction }
  /** `additionalProperties: false` where nothing was said, which some generators add unasked. */
  | { kind: "closed" }
  /** A keyword that validates nothing: description, default, examples or an unknown one. */
  | { kind: "note"; keyword: string }
  /** The budget ran out, so there may be more differences than those found. */
  | { kind: "unfinished" };

export interface Place {
  /** For people, as in `filter.labels[]`. Clipped, and empty for the root. */
  path: string;
  /** The name of the nearest property. */
  name: string;
}

export type SchemaDifference = SchemaEdit &
  Place & {
    /** Into the new schema, or into the old one for what is gone. It never leads through a `$ref`. */
    pointer: string;
    before: Json | undefined;
    after: Json | undefined;
  };
