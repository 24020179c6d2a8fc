import { existsSync } from "node:fs";
import { messageOf, UsageError } from "@mcp-trust/core";
import type { BlindPin } from "@mcp-trust/judge";
import { parseJsonFile } from "@mcp-trust/sources/json-file";
import { z } from "zod";
import { readTextFile, unreadable } from "../targets/text-file.ts";
import { replaceFile } from "./replace-file.ts";

const MAX_MIB = 256;
const hashes = z.array(z.string());
const change = z.object({ at: z.iso.datetime(), added: hashes, changed: hashes, removed: z.int() });
const blind = z.record(z.string(), z.string());
const pin = z.object({
  recipe: z.int(),
  tools: blind,
  metadata: blind.optional(),
  change: change.optional(),
});
const fileSchema = z.object({ pinsVersion: z.literal(1), pins: z.record(z.string(), pin) });

export interface PinStore {
  get(key: string): BlindPin | undefined;
  set(key: string, pin: BlindPin): unknown;
  readonly size: number;
}

function read(path: string): Record<string, BlindPin> {
  const { text } = readTextFile(path, MAX_MIB);
  try {
    const file = fileSchema.safeParse(parseJsonFile(text)).data;
    if (!file) throw new Error("it is not a file of pins that this version wrote");
    return file.pins;
  } catch (error) {
    throw unreadable(path, error);
  }
}

function write(path: string, pins: Record<string, BlindPin>): void {
  try {
    replaceFile(path, `${JSON.stringify({ pinsVersion: 1, pins })}\n`, 0o600);
  } catch (error) {
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}`);
  }
}

/** Read for each use, since several clients may each run a server on the same file. */
export function pinsFile(path: string): PinStore {
  if (existsSync(path)) read(path);
  else write(path, {});
  return {
    get: (key) => read(path)[key],
    set: (key, value) => write(path, { ...read(path), [key]: value }),
    get size() {
      return Object.keys(read(path)).length;
    },
  };
}
