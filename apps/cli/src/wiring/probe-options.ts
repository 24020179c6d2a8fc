import { userAgent } from "@mcp-trust/core";
import type { MeasureOptions } from "@mcp-trust/engine";
import type { Settings } from "../command-line/settings.ts";

export function probeOptions(settings: Settings): MeasureOptions {
  return {
    timeoutMs: settings.timeoutMs,
    egress: { onlyNet: settings.onlyNet, userAgent: userAgent(settings) },
  };
}
