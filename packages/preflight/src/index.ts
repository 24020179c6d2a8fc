export type { Details } from "./answer/details.ts";
export {
  type Answer,
  answerShape,
  type PackageReport,
  type Question,
  questionShape,
  type RemoteMcp,
} from "./answer/shapes.ts";
export { SERVER_INFO, UNAVAILABLE } from "./answer/words.ts";
export { AT_ONCE, Limited, type Quotas } from "./ledger/limits.ts";
export { memoryLedger } from "./ledger/memory-ledger.ts";
export { type Asker, Preflight, type PreflightOptions, type PreflightResult } from "./preflight.ts";
