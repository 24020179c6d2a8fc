export * from "./checkpoint.ts";
export * from "./entry.ts";
export * from "./tiles.ts";
export * from "./tree.ts";
