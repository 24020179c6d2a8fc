import { UnreadableLock } from "@mcp-trust/engine";
import { notice } from "../../formats/output.ts";

export { accept } from "./accept.ts";
export { baseline } from "./baseline.ts";
export { drift } from "./drift.ts";

/** With no lock file to go by, nothing was measured. */
export function failsOnUnreadableLock(error: unknown): void {
  if (!(error instanceof UnreadableLock)) throw error;
  notice(`UNKNOWN: ${error.message}`);
  process.exitCode = 2;
}
