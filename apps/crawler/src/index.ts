export type { Crawler, CrawlerSettings } from "./context.ts";
export { HOLD_MS } from "./import/removals.ts";
export { describeScopeChange, isRegistryUrl, scopeChange } from "./import/scope.ts";
export { crawlOnce, keepCrawling, type Roles } from "./roles.ts";
export { describeJump, describeSetBack } from "./status/clock.ts";
export { metricsOf } from "./status/metrics.ts";
export { type Status, statusOf } from "./status/status.ts";
export { describeWaits } from "./status/waits.ts";
