export type { WordEdit } from "@mcp-trust/drift";
export { abridge } from "./abridge.ts";
export { cardChanges } from "./card.ts";
export { CHANGE_TYPES, type Change, type ChangeType } from "./change.ts";
export { editKey } from "./edit-key.ts";
export { instructionChanges } from "./instructions.ts";
export { paymentChanges } from "./payment.ts";
export { isAtLeast, SEVERITIES, type Severity, worstSeverity } from "./severity.ts";
export { toolChanges } from "./tools.ts";
