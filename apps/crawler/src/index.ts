export type { Crawler, CrawlerSettings } from "./context.ts";
export { metricsOf } from "./metrics.ts";
export { crawlOnce, keepCrawling, type Roles } from "./roles.ts";
export { isRegistryUrl } from "./scope.ts";
export { type Status, statusOf } from "./status.ts";
