export { LEVELS, type Level } from "@mcp-trust/core";
export {
  allCapabilities,
  CAPABILITIES,
  CAPABILITY_PHRASES,
  type Capability,
} from "./capabilities/capability.ts";
export { capabilitiesOf, type ToolCapabilities } from "./capabilities/tool.ts";
export * from "./changes/index.ts";
export { type CardUpdate, followCard } from "./events/agent-card.ts";
export * from "./events/event.ts";
export { metadataHash } from "./events/metadata.ts";
export { followMilestones, listingStatusEvent, movedEvent, type Place } from "./events/milestones.ts";
export { followPayment } from "./events/payment.ts";
export * from "./events/server-card.ts";
export { followTexts, instructionsDigest } from "./events/texts.ts";
export * from "./flags/flagging.ts";
export * from "./flags/index.ts";
export { adviceFor } from "./grading/advice.ts";
export { applyWaivers, type Measured } from "./grading/apply-waivers.ts";
export * from "./grading/grade.ts";
export { COUNTED_ROUNDS, type Round, RUBRIC, RUBRIC_VERSION } from "./grading/rubric.ts";
export { judgeSavedReport, type Published } from "./grading/saved-report.ts";
export * from "./grading/state.ts";
export * from "./preflight/advice.ts";
export * from "./preflight/blind-pin.ts";
export * from "./preflight/judge-probe.ts";
export * from "./round.ts";
export * from "./rules/a2a/agent-card.ts";
export { CONFIG_RULES } from "./rules/connection/config.ts";
export * from "./rules/finding.ts";
export * from "./rules/index.ts";
export {
  isMalware,
  type ListedPackage,
  type ListingFacts,
  packageFindings,
} from "./rules/listings/listings.ts";
export type { RuleInfo } from "./rules/rule.ts";
export { INDEX_RULES } from "./rules/tools/index-comparison.ts";
export { MCPREFLIGHT_RULES } from "./rules/tools/mcpreflight.ts";
export { toolChangeOf } from "./rules/tools/pins.ts";
export { listSize } from "./rules/tools/tools.ts";
export { X402_RULES } from "./rules/x402/challenge.ts";
