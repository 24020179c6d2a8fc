export { exportSite } from "./export/site.ts";
export { createApp } from "./http/app.ts";
export { rememberingOf } from "./http/caches.ts";
export { healthApp } from "./http/health.ts";
export { type Listener, listen } from "./http/listen.ts";
