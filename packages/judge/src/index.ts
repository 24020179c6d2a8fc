export { type CardUpdate, followCard } from "./card-drift.ts";
export * from "./changes/index.ts";
export * from "./events.ts";
export * from "./flagging.ts";
export * from "./flags/index.ts";
export * from "./grade.ts";
export { followMilestones, listingStatusEvent, movedEvent, type Place } from "./milestones.ts";
export * from "./preflight/advice.ts";
export * from "./preflight/blind-pin.ts";
export { type Measured, regrade } from "./regrade.ts";
export { type Published, rejudge } from "./rejudge.ts";
export * from "./round.ts";
export { COUNTED_ROUNDS, type Round, RUBRIC, RUBRIC_VERSION } from "./rubric.ts";
export * from "./rules/index.ts";
export { isMalware, type ListedPackage, type ListingFacts } from "./rules/listings.ts";
export { toolChangeOf } from "./rules/pins.ts";
export {
  type Finding,
  findingsOf,
  type Ignored,
  LEVELS,
  type Level,
  madeBy,
  type RuleInfo,
  withFindings,
  worstFindingsFirst,
} from "./rules/rule.ts";
export { listSize } from "./rules/tools.ts";
export * from "./server-card.ts";
export * from "./state.ts";
export { followTools, type ToolMemory } from "./tool-drift.ts";
export { challengeProblems } from "./x402.ts";
