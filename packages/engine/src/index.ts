export * from "./measure.ts";
export * from "./observe.ts";
export * from "./pin.ts";
