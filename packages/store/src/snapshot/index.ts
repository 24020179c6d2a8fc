export * from "./stored.ts";
export * from "./tools.ts";
