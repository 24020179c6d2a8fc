import { userAgent } from "@mcp-trust/core";
import { type EgressOptions, proxyFrom } from "@mcp-trust/egress";
import { holdsNoPublicAddress } from "@mcp-trust/egress/addresses";
import { Preflight, type PreflightOptions } from "@mcp-trust/preflight";
import type { Operation } from "@mcp-trust/store";
import type { Settings } from "../command-line/settings.ts";
import { osvOf } from "../lookups/osv.ts";

export function preflightFor(
  settings: Settings,
  ledger: PreflightOptions["ledger"],
  operation: () => Promise<Pick<Operation, "hostSpacingMs" | "publicUrl" | "contact">>,
  network: Pick<EgressOptions, "trust" | "proxy"> = {},
  policy?: PreflightOptions["policy"],
): Preflight {
  const { onlyNet, preflightPerCaller, preflightPerHost, preflightOverall } = settings;
  // A scheduler that was confined to a private network may have announced a pace that is rude outside it.
  const leastSpacingMs = holdsNoPublicAddress(onlyNet) ? 0 : settings.hostSpacingMs;
  return new Preflight({
    ledger,
    quotas: { perCaller: preflightPerCaller, perHost: preflightPerHost, overall: preflightOverall },
    osv: osvOf(settings),
    osvProxy: proxyFrom(process.env),
    probesLive: settings.liveProbes,
    policy,
    async manners() {
      const running = await operation();
      const egress = { onlyNet, ...network, userAgent: userAgent(running) };
      return { egress, spacingMs: Math.max(leastSpacingMs, running.hostSpacingMs) };
    },
  });
}
