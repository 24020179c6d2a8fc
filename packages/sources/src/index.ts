export type { Listing, ListingStatus, OddEntry, Remote } from "./listing.ts";
export { OFFICIAL_REGISTRY, RegistryApi, serversUrl } from "./registry-api.ts";
export { type Batch, walkFile, walkRegistry } from "./walk.ts";
