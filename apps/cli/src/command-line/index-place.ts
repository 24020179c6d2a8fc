import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { UsageError } from "@mcp-trust/core";
import { readVerifierKey } from "@mcp-trust/log";

/** The URL of an index, or the folder of its export. */
export function indexPlace(written: string): URL | string {
  const text = written.trim();
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url?.username || url?.password) throw new UsageError("the URL of an index must have no login in it");
  if (url && /^https?:$/.test(url.protocol)) return url;
  const folder = url?.protocol === "file:" ? fileURLToPath(url) : text;
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new UsageError(`"${text}" is neither a folder nor a URL that begins with http:// or https://`);
}

export function keyOption(flag: string, written: string | undefined): string | undefined {
  if (written === undefined) return undefined;
  const key = readVerifierKey(written);
  if (!key) throw new UsageError(`${flag} must be a verifier key, the line in an index's log/key`);
  return key.text;
}
