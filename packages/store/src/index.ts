export * from "./backup/backup.ts";
export { believedTime } from "./clock/believed-time.ts";
export { checkClock } from "./clock/check-clock.ts";
export { inSlices, readAhead, readInSlices } from "./db/batches.ts";
export type { Database, Queries } from "./db/database.ts";
export { withCopy } from "./db/embedded/copy.ts";
export * from "./db/open.ts";
export { DatabaseUnreachable } from "./db/postgres.ts";
export { LARGE_HOST, LATELY_DAYS } from "./db/schema.ts";
export * from "./db/state.ts";
export { Upkeep } from "./db/upkeep.ts";
export * from "./events/events.ts";
export { fitFields, jsonBytes } from "./events/fit.ts";
export { type EventGroup, eventGroups } from "./events/groups.ts";
export * from "./listings/absences.ts";
export { announceMove, ripeMoves } from "./listings/listing-events.ts";
export * from "./listings/listings.ts";
export * from "./listings/out-of-scope.ts";
export * from "./listings/saved-walk.ts";
export * from "./optout/exclusions.ts";
export * from "./rounds/documents.ts";
export { FRESH_MS, GRADE_LIFETIME_MS, hasCurrentGrade, lastChange } from "./rounds/grade-expiry.ts";
export * from "./rounds/record-round.ts";
export type { RoundResult } from "./rounds/save-round.ts";
export { knownServerCard, listedServer } from "./rounds/server-cards.ts";
export { loadTexts } from "./rounds/texts.ts";
export { listWaivers } from "./rounds/waivers.ts";
export * from "./schedule/choose.ts";
export * from "./schedule/claims.ts";
export { groupHosts } from "./schedule/operators.ts";
export { CHANGED_WEIGHT, HEAD_START_ROUNDS, LANES, type Lane, Lanes } from "./schedule/order.ts";
export * from "./schedule/outages.ts";
export {
  BACK_OFF_FACTOR,
  databaseNow,
  nextProbeAt,
  type Pace,
  SAMPLE_SIZE,
  topUpSample,
} from "./schedule/schedule.ts";
export * from "./schedule/status.ts";
export * from "./schedule/waits.ts";
export * from "./site/reading.ts";
export * from "./versions/read.ts";
export * from "./waiving/waive.ts";
