export * from "./conclusions.ts";
export * from "./endpoint-record.ts";
export * from "./summary.ts";
export * from "./texts.ts";
