import { type Route, single } from "../site.ts";
import { BASE_STYLE } from "./base-style.ts";
import { PART_STYLES } from "./part-styles.ts";
import { SEARCH_SCRIPT } from "./search-script.ts";
import { SITE_SCRIPT } from "./site-script.ts";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<rect width="24" height="24" rx="6" fill="#16505a"/>
<path d="M4 13h4l2.5-6 3 10 2-4H20" fill="none" stroke="#fff" stroke-width="2" stroke-linejoin="round" stroke-linecap="round"/>
</svg>
`;

function asset(path: string, type: string, body: string): Route {
  return single(path, async () => ({ type: `${type}; charset=utf-8`, body }));
}

export const assetRoutes: Route[] = [
  asset("style.css", "text/css", BASE_STYLE + PART_STYLES),
  asset("site.js", "text/javascript", SITE_SCRIPT),
  asset("search.js", "text/javascript", SEARCH_SCRIPT),
  asset("icon.svg", "image/svg+xml", ICON),
];
