export * from "./advisories.ts";
export { dueAudits, type ListedEndpoint, requestAuditsUnder } from "./audits-due.ts";
export * from "./listing-findings.ts";
