export * from "./agents.ts";
export * from "./browse.ts";
export * from "./census.ts";
export * from "./fingerprint.ts";
export * from "./hosts.ts";
export * from "./listings.ts";
export * from "./related.ts";
export { type Match, matchesOf } from "./search-match.ts";
export * from "./timeline.ts";
