export * from "./backup.ts";
export * from "./claims.ts";
export type { Database, Queries } from "./database.ts";
export * from "./endpoint-record.ts";
export * from "./events.ts";
export * from "./listings.ts";
export * from "./open.ts";
export * from "./opt-outs.ts";
export * from "./outages.ts";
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
export * from "./state.ts";
export * from "./status.ts";
export { listKey, loadTexts } from "./texts.ts";
export { Upkeep } from "./upkeep.ts";
