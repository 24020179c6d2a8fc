import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { folderOf } from "./services.ts";

const folder = folderOf("chromium");
export const hasChromium: boolean = folder !== undefined;

/** The system's Chromium, kept from calling home. */
export function openBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: join(folder ?? "", "chromium"),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
    ],
  });
}
