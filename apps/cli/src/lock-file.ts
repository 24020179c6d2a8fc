import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import {
  asArray,
  codeOf,
  decodeText,
  isObject,
  type Json,
  MAX_NESTING,
  messageOf,
  nestsTooDeep,
  UserError,
} from "@mcp-trust/core";
import type { Pin } from "@mcp-trust/engine";
import { STATES } from "@mcp-trust/judge";
import { parseJsonFile } from "@mcp-trust/sources/json-file";

const LOCK_VERSION = 1;
const MAX_BYTES = 128 * 1024 * 1024;

/** `id` is the hash of the URL that is asked; `url` has any token in its path masked. */
export interface Locked extends Pin {
  id: string;
  url: string;
}

export class UnreadableLock extends UserError {}

function isLocked(value: Json): value is Locked & Json {
  if (!isObject(value)) return false;
  const isTexts = (list: Json | undefined): boolean =>
    list === undefined || (Array.isArray(list) && list.every((item) => typeof item === "string"));
  return (
    typeof value.id === "string" &&
    typeof value.url === "string" &&
    STATES.some((state) => state === value.state) &&
    Array.isArray(value.tools) === (value.state === "live") &&
    ["string", "undefined"].includes(typeof value.instructions) &&
    isTexts(value.authorizationServers) &&
    isTexts(value.unstableTools)
  );
}

/** Null when there is no such file. */
export function readLock(path: string): Locked[] | null {
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error("it is over 128 MiB");
    const lock = parseJsonFile(decodeText(readFileSync(path)));
    if (nestsTooDeep(lock, MAX_NESTING + 5)) throw new Error("it is nested too deep");
    if (!isObject(lock) || !Array.isArray(lock.servers)) throw new Error("it is no mcp-trust lock file");
    if (lock.lockVersion !== LOCK_VERSION) throw new Error("it is from another version of mcp-trust");
    const servers = asArray(lock.servers);
    const faulty = servers.findIndex((server) => !isLocked(server));
    if (faulty !== -1) throw new Error(`server ${faulty + 1} in it is malformed`);
    return servers.filter(isLocked);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw new UnreadableLock(`${path} cannot be read: ${messageOf(error)}`);
  }
}

/** A reviewer must see what the model will, so invisible characters are written as escapes. */
function escapeUnseen(json: string): string {
  return json.replace(/[\u007f-\u009f\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (char) =>
    char
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

/** Sorted and with no time in it, so that it changes only when a server does. */
export function writeLock(path: string, locked: Locked[]): void {
  const servers = locked.toSorted((a, b) => (a.url + a.id < b.url + b.id ? -1 : 1));
  const scratch = `${path}.${process.pid}.partial`;
  try {
    writeFileSync(
      scratch,
      `${escapeUnseen(JSON.stringify({ lockVersion: LOCK_VERSION, servers }, null, 2))}\n`,
    );
    renameSync(scratch, path);
  } catch (error) {
    throw new UserError(`${path} cannot be written: ${messageOf(error)}`);
  }
}
