export { type Line, linesOf, listedUrl, listItem } from "../url-list.ts";
export { configEntries } from "./config.ts";
export { parseDocument, withoutFences } from "./document.ts";
export type { ConfigEntry } from "./entry.ts";
export { installedConfigs, projectConfigs } from "./installed.ts";
