export { discover } from "./discovery/discover.ts";
export { discoverInFile } from "./discovery/file.ts";
export type { CatalogSearch } from "./discovery/find-catalog.ts";
export { limitsOf } from "./discovery/options.ts";
export { overFetch } from "./discovery/over-fetch.ts";
export { type Plan, planFor } from "./discovery/plan.ts";
export { type CardPlace, placeOf, quickCheck } from "./discovery/quick-check.ts";
export { type Client, DEFAULT_LIMITS, type Limits, Reader, type SharedReads } from "./discovery/reader.ts";
export { type Context, judgeDiscovery } from "./judge.ts";
export { addressOf, remotesOf } from "./remotes.ts";
export type * from "./report.ts";
export { CARD_RULES, SPEC_REFS } from "./rules/index.ts";
export { needsInitialize } from "./rules/live.ts";
export type { RegistryEntry } from "./rules/notes.ts";
export {
  type CardSeen,
  type Discovery,
  type Fetched,
  type Live,
  objectIn,
  type Silence,
  type Tried,
} from "./seen.ts";
export * from "./standard.ts";
export { validateCard } from "./validation/validate.ts";
