// The package's /browser entry point. Nothing that it reaches may import from Node or compile code.
import { masked } from "@mcp-trust/core";
import { discover } from "./discovery/discover.ts";
import { limitsOf } from "./discovery/options.ts";
import { overFetch } from "./discovery/over-fetch.ts";
import { planFor } from "./discovery/plan.ts";
import { Reader } from "./discovery/reader.ts";
import { judgeDiscovery } from "./judge.ts";
import type { CheckDiscovery } from "./report.ts";

export { SPEC_REFS } from "./rules/index.ts";
export { validateCard } from "./validation/validate.ts";

export const checkDiscovery: CheckDiscovery = async (target, options = {}) => {
  const { plan, typed } = planFor(target);
  const client = overFetch(options.fetch ?? fetch, typed);
  const report = judgeDiscovery(await discover(new Reader(client, limitsOf(options)), plan), {
    registryName: typeof target === "string" ? undefined : target.registryName,
    validateCard: options.validateCard,
    liveOf: () => ({ skipped: "the browser build never connects" }),
    registryOf: () => ({ skipped: "no registry was asked" }),
  });
  return typed.reduce(masked, report);
};
