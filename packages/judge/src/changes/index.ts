export type { WordEdit } from "@mcp-trust/drift";
export { abridge } from "./abridge.ts";
export { cardChanges } from "./agent-card/card.ts";
export { CHANGE_TYPES, type Change, type ChangeType } from "./change.ts";
export { editKey } from "./edit-key.ts";
export { paymentChanges } from "./payment.ts";
export { isAtLeast, SEVERITIES, type Severity, worstFirst, worstSeverity } from "./severity.ts";
export { instructionChanges } from "./text/instructions.ts";
export { toolChanges } from "./tools/tools.ts";
