export * from "./backup.ts";
export * from "./claims.ts";
export type { Database, Queries } from "./database.ts";
export * from "./documents.ts";
export * from "./endpoint-record.ts";
export * from "./events.ts";
export { announceMove, ripeMoves } from "./listing-events.ts";
export * from "./listings.ts";
export * from "./open.ts";
export * from "./opt-outs.ts";
export * from "./outages.ts";
export { packageFile } from "./package-file.ts";
export * from "./reading.ts";
export * from "./record-round.ts";
export {
  BACK_OFF_FACTOR,
  databaseNow,
  outlook,
  type Pace,
  readyHosts,
  SAMPLE_SIZE,
  topUpSample,
} from "./schedule.ts";
export { knownServerCard, listedServer } from "./server-cards.ts";
export * from "./state.ts";
export * from "./status.ts";
export { loadTexts } from "./texts.ts";
export { Upkeep } from "./upkeep.ts";
export * from "./waivers.ts";
