import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import type { JsonObject } from "@mcp-trust/core";

const FOLDER = fileURLToPath(new URL("../../../../shared/data/", import.meta.url));

/** The recordings live beside the checkout and are optional: tests that read them skip without. */
export const hasRecordings: boolean = existsSync(FOLDER);

export function readRecording(name: string): JsonObject[] {
  const lines = gunzipSync(readFileSync(`${FOLDER}${name}.jsonl.gz`))
    .toString()
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}
