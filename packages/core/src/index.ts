export * from "./address.ts";
export * from "./errors.ts";
export * from "./identity.ts";
export * from "./json.ts";
export * from "./observation.ts";
export * from "./refusal.ts";
export * from "./text.ts";
export * from "./time.ts";
