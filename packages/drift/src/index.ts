export * from "./canonical.ts";
export * from "./tool-list.ts";
