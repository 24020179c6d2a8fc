export { AT_ONCE, Limited, type Quotas } from "./limits.ts";
export { memoryLedger, type PinBox } from "./memory-ledger.ts";
export { type Asker, type Outcome, Preflight, type PreflightOptions } from "./preflight.ts";
export { type Answer, answerShape, type Question, questionShape, type RemoteMcp } from "./shapes.ts";
export { SERVER_INFO, UNAVAILABLE } from "./words.ts";
