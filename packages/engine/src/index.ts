export * from "./challenge.ts";
export * from "./check.ts";
export * from "./examine.ts";
export * from "./measure.ts";
export * from "./observe.ts";
export * from "./pin.ts";
export * from "./policy.ts";
export type { CheckReport, Status } from "./report.ts";
