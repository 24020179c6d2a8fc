export type { Crawler, CrawlerSettings } from "./context.ts";
export { isRegistryUrl } from "./import/scope.ts";
export { crawlOnce, keepCrawling, type Roles } from "./roles.ts";
export { metricsOf } from "./status/metrics.ts";
export { type Status, statusOf } from "./status/status.ts";
