import { readFileSync, statSync } from "node:fs";
import { relative, sep } from "node:path";
import { decodeText, UsageError, whyUnreadable } from "@mcp-trust/core";

export function unreadable(path: string, error: unknown): UsageError {
  return new UsageError(`${path} cannot be read: ${whyUnreadable(error)}`);
}

/** `-` is standard input. */
export function readText(path: string, mostMib: number): { text: string; bytes: Buffer } {
  const tooLarge = new Error(`it is over ${mostMib} MiB`);
  if (path !== "-" && statSync(path).size > mostMib * 2 ** 20) throw tooLarge;
  const bytes = readFileSync(path === "-" ? 0 : path);
  if (bytes.length > mostMib * 2 ** 20) throw tooLarge;
  const text = decodeText(bytes).replace(/\r\n?/g, "\n");
  if (text.trim() === "") throw new Error("it is empty");
  return { text, bytes };
}

/** For a command's only file: one that cannot be read is a usage error. */
export function readTextFile(path: string, mostMib: number): { text: string; bytes: Buffer } {
  try {
    return readText(path, mostMib);
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** As reports name it. */
export function shownPath(path: string): string {
  return path === "-" ? "stdin" : relative(".", path).replaceAll(sep, "/");
}
