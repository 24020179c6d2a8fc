import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { type LoopbackServer, send, serve } from "./server.ts";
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

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/** A plain file host, with the folder under `prefix`. It sets no policy and ignores queries. */
export function hostFiles(root: string, prefix: string): Promise<LoopbackServer> {
  return serve(async (call) => {
    const path = call.url.pathname.replace(/\/$/, "/index.html");
    const file = path.startsWith(prefix) && join(root, path.slice(prefix.length));
    const body = file && (await readFile(file).catch(() => null));
    if (!body) return send(call, 404);
    send(call, 200, body, { "content-type": TYPES[extname(path)] ?? "text/plain" });
  });
}
