import { userAgent } from "@mcp-trust/core";
import { type EgressOptions, proxyFrom } from "@mcp-trust/egress";
import type { MeasureOptions } from "@mcp-trust/engine";
import type { Settings } from "../command-line/settings.ts";

/** For an index: what it publishes must not depend on a proxy. */
export function directEgress(settings: Settings): EgressOptions {
  return { onlyNet: settings.onlyNet, userAgent: userAgent(settings) };
}

/** For the checker commands: through the proxy that the environment names, and with no credential. */
export function probeOptions(settings: Settings): MeasureOptions {
  return {
    timeoutMs: settings.timeoutMs,
    egress: { ...directEgress(settings), proxy: proxyFrom(process.env) },
  };
}
