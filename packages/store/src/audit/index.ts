export * from "./advisories.ts";
export * from "./listing-findings.ts";
