export type { Listing, ListingStatus, OddEntry, Remote } from "./listing.ts";
export {
  listedPackage,
  listingFacts,
  maliciousVersions,
  type OsvAnswers,
  queriesFor,
} from "./listing-facts.ts";
export { NameSet } from "./name-set.ts";
export { namespaceMatches } from "./namespace.ts";
export { OFFICIAL_OSV, OSV_BATCH, Osv, type OsvAnswer } from "./osv.ts";
export { packageQuery } from "./packages.ts";
export { DeadEnd, OFFICIAL_REGISTRY, RegistryApi, serversUrl } from "./registry-api.ts";
export { type ListingBatch, type WalkedPage, walkFile, walkNames, walkRegistry } from "./walk.ts";
