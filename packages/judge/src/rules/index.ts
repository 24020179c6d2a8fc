import { CONFIG_RULES } from "./connection/config.ts";
import { connectionRules } from "./connection/connection.ts";
import { RULE_NOT_CHECKED } from "./finding.ts";
import { listingRules } from "./listings/listings.ts";
import { oauthRules } from "./oauth/oauth.ts";
import type { Definitions, FindingRule, RuleInfo, Seen } from "./rule.ts";
import { capabilityRules } from "./tools/capabilities.ts";
import { clientRules } from "./tools/clients.ts";
import { INDEX_RULES } from "./tools/index-comparison.ts";
import { pinRules } from "./tools/pins.ts";
import { schemaRules } from "./tools/schemas.ts";
import { instructionLikeToolText, steeringRules } from "./tools/text.ts";
import { toolRules } from "./tools/tools.ts";
import { wireOddities } from "./wire/oddities.ts";

declare const BUILT_RULES_HASH: string | undefined;
/** Stored findings and flags are keyed on this. The build derives it: see scripts/rule-versions.mjs. */
export const RULES_VERSION: string = typeof BUILT_RULES_HASH === "string" ? BUILT_RULES_HASH : "unbuilt";

// Grouped by what they read, since each group is judged again only when that changes.
export const ROUND_RULES: FindingRule<Seen>[] = [
  instructionLikeToolText,
  ...connectionRules,
  ...wireOddities,
  ...oauthRules,
];
export const DEFINITION_RULES: FindingRule<Definitions>[] = [
  ...toolRules,
  ...schemaRules,
  ...steeringRules,
  ...capabilityRules,
  ...clientRules,
];
export const PIN_RULES = pinRules;
export const LISTING_RULES = listingRules;

const TOPICS: Record<string, (RuleInfo & { judge?: unknown })[]> = {
  Connection: connectionRules,
  "Tool definitions": [...toolRules, ...schemaRules],
  "What tools say and do": [instructionLikeToolText, ...steeringRules, ...capabilityRules],
  Changes: [...pinRules, ...INDEX_RULES],
  "Client compatibility": clientRules,
  Authorization: oauthRules,
  "Client configs": CONFIG_RULES,
  "Registry and packages": listingRules,
  "On the wire": wireOddities,
  "Our own errors": [RULE_NOT_CHECKED],
};

/** Every rule, as plain data, in the order of the documentation. */
export const RULES: readonly (RuleInfo & { topic: string })[] = Object.entries(TOPICS).flatMap(
  ([topic, rules]) => rules.map(({ judge: _, ...info }) => ({ ...info, topic })),
);

/** From the OWASP MCP Top 10 (2025, beta). */
export const OWASP_TITLES: Record<string, string> = {
  MCP01: "Token Mismanagement & Secret Exposure",
  MCP02: "Privilege Escalation via Scope Creep",
  MCP03: "Tool Poisoning",
  MCP04: "Software Supply Chain Attacks & Dependency Tampering",
  MCP05: "Command Injection & Execution",
  MCP06: "Intent Flow Subversion",
  MCP07: "Insufficient Authentication & Authorization",
  MCP09: "Shadow MCP Servers",
  MCP10: "Context Injection & Over-Sharing",
};
