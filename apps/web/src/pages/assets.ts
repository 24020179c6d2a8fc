import { readFileSync } from "node:fs";
import { packageFile } from "@mcp-trust/core/package-file";
import { type Route, single } from "../site.ts";

/** The build bundles these from ../assets. */
const MEDIA_TYPES = {
  "style.css": "text/css",
  "site.js": "text/javascript",
  "search.js": "text/javascript",
  "compare.js": "text/javascript",
  "icon.svg": "image/svg+xml",
};

function readAsset(name: string): string {
  return readFileSync(packageFile(`dist/asset-${name}`), "utf8");
}

export function assetTexts(): string[] {
  return Object.keys(MEDIA_TYPES).map(readAsset);
}

export const assetRoutes: Route[] = Object.entries(MEDIA_TYPES).map(([name, type]) =>
  single(name, async () => ({ type: `${type}; charset=utf-8`, body: readAsset(name) })),
);
