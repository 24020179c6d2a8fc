export * from "./counts.ts";
export * from "./indexed.ts";
export * from "./pins.ts";
