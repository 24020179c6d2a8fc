export * from "./observe.ts";
