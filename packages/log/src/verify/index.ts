export { findLog, indexFiles, indexRoot } from "./files.ts";
export { type LogState, logStateShape } from "./state.ts";
export { describeErased, type Verification, type Verified, verifyIndex } from "./verify.ts";
