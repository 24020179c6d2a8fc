export { eventFields } from "../events/published.ts";
export type { Published } from "./continuation.ts";
export { entriesUnder, hashesIn, logSize, rootAt } from "./entries.ts";
export { SIGHT_KINDS, sightFields, sightsOnPage } from "./sights.ts";
export { erasedEntries, type LogSettings, type SignedLog, signedLog, signLog, startLog } from "./signing.ts";
