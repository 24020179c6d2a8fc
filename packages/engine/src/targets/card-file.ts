import { DEFAULT_LIMITS } from "@mcp-trust/card";
import { type Json, MAX_NESTING, messageOf, nestsTooDeep, tryParseJson } from "@mcp-trust/core";
import { parseJsonFile } from "@mcp-trust/sources/json-file";
import type { Warn } from "./target.ts";
import { readTextFile } from "./text-file.ts";

const MAX_MIB = 8;

/** A file that is no JSON is a failed rule. One that cannot be read at all is a usage error. */
export function readCardFile(path: string, warn: Warn): { value: Json } | { problem: string } {
  const { text, bytes } = readTextFile(path, MAX_MIB);
  try {
    const value = parseJsonFile(text);
    if (nestsTooDeep(value)) return { problem: `it is nested deeper than ${MAX_NESTING} levels` };
    if (tryParseJson(bytes.toString()) === undefined) {
      warn(
        `${path}: before you serve it, save it as plain JSON in UTF-8, with no comments or byte order mark.`,
      );
    }
    if (bytes.length > DEFAULT_LIMITS.maxBytes)
      warn(`${path}: once served, it is over the 256 KiB that we read.`);
    return { value };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
