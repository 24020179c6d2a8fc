export { createApp } from "./app.ts";
export { exportSite } from "./export.ts";
export { healthApp } from "./health.ts";
export { type Listener, listen } from "./listen.ts";
