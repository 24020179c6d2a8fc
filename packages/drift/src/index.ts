export * from "./canonical.ts";
export * from "./pairs.ts";
export * from "./schema/diff.ts";
export * from "./schema/difference.ts";
export { resolveReference } from "./schema/references.ts";
export * from "./schema/vocabulary.ts";
export * from "./tool-list.ts";
export * from "./values.ts";
export * from "./words.ts";
