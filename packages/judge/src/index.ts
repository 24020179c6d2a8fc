export { LEVELS, type Level } from "@mcp-trust/core";
export * from "./changes/index.ts";
export { type CardUpdate, followCard } from "./events/agent-card.ts";
export * from "./events/event.ts";
export { followMilestones, listingStatusEvent, movedEvent, type Place } from "./events/milestones.ts";
export * from "./events/server-card.ts";
export { followTools, type ToolMemory } from "./events/tools.ts";
export * from "./flags/flagging.ts";
export * from "./flags/index.ts";
export { applyWaivers, type Measured } from "./grading/apply-waivers.ts";
export * from "./grading/grade.ts";
export { COUNTED_ROUNDS, type Round, RUBRIC, RUBRIC_VERSION } from "./grading/rubric.ts";
export { judgeSavedReport, type Published } from "./grading/saved-report.ts";
export * from "./grading/state.ts";
export * from "./preflight/advice.ts";
export * from "./preflight/blind-pin.ts";
export * from "./preflight/judge-probe.ts";
export * from "./round.ts";
export {
  type Finding,
  findingsOf,
  type Ignored,
  madeBy,
  RULE_NOT_CHECKED,
  withFindings,
  worstFindingsFirst,
} from "./rules/finding.ts";
export * from "./rules/index.ts";
export { isMalware, type ListedPackage, type ListingFacts } from "./rules/listings/listings.ts";
export type { RuleInfo } from "./rules/rule.ts";
export { toolChangeOf } from "./rules/tools/pins.ts";
export { listSize } from "./rules/tools/tools.ts";
export { challengeProblems } from "./rules/x402/challenge.ts";
