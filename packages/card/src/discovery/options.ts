import { UserError } from "@mcp-trust/core";
import type { DiscoveryOptions } from "../report.ts";
import { DEFAULT_LIMITS, type Limits } from "./reader.ts";

/** The limits that a program asked for. */
export function limitsOf(options: DiscoveryOptions): Limits {
  const { timeoutMs = DEFAULT_LIMITS.timeoutMs, maxBytes = DEFAULT_LIMITS.maxBytes, signal } = options;
  for (const [name, value] of Object.entries({ timeoutMs, maxBytes })) {
    if (!(value >= 1 && value < 2 ** 31))
      throw new UserError(`${name} must be a number from 1 to 2147483647`);
  }
  return { ...DEFAULT_LIMITS, timeoutMs, maxBytes, signal };
}
