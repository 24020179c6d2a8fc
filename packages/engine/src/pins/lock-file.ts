import { existsSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import {
  asObject,
  asString,
  codeOf,
  decodeText,
  isObject,
  type Json,
  type JsonObject,
  MAX_NESTING,
  messageOf,
  nestsTooDeep,
  paymentTermsOf,
  UserError,
  visibleJson,
} from "@mcp-trust/core";
import { STATES } from "@mcp-trust/judge";
import { parseJsonFile } from "@mcp-trust/sources/json-file";
import { challengeIn, fromMcpreflightBaseline, MCPREFLIGHT_BASELINE } from "./mcpreflight-baseline.ts";
import type { LockEntry } from "./pin.ts";
import { replaceFile } from "./replace-file.ts";

const LOCK_FILE = "mcp-trust.lock.json";
const LOCK_VERSION = 1;
const MAX_BYTES = 128 * 1024 * 1024;

export interface LockFile {
  path: string;
  exists: boolean;
  servers: LockEntry[];
  /** It has the name or the fields of an mcpreflight baseline. */
  isMcpreflight: boolean;
  createdAt: string | null;
}

export class UnreadableLock extends UserError {}

function isMetadata(value: Json): boolean {
  const { capabilities, tools } = asObject(value);
  return (
    isObject(capabilities) &&
    Array.isArray(tools) &&
    tools.every((tool) => asString(asObject(tool).name) !== null)
  );
}

function isLockEntry(value: Json): value is LockEntry & JsonObject {
  if (!isObject(value)) return false;
  const isTexts = (list: Json | undefined): boolean =>
    list === undefined || (Array.isArray(list) && list.every((item) => typeof item === "string"));
  return (
    typeof value.id === "string" &&
    typeof value.url === "string" &&
    STATES.some((state) => state === value.state) &&
    Array.isArray(value.tools) === (value.state === "live") &&
    ["string", "undefined"].includes(typeof value.instructions) &&
    ["string", "undefined"].includes(typeof value.name) &&
    isTexts(value.authorizationServers) &&
    isTexts(value.unstableTools) &&
    isTexts(value.unstableFields) &&
    (value.metadata === undefined || isMetadata(value.metadata))
  );
}

/** A file may have been edited, so its terms are read as a server's would be. */
function withSoundTerms(server: LockEntry & JsonObject): LockEntry {
  const { payment, challenge }: JsonObject = server;
  return {
    ...server,
    payment: isObject(payment) ? paymentTermsOf(payment) : undefined,
    challenge: isObject(challenge) ? challengeIn(challenge, challenge.method) : undefined,
  };
}

function serversIn(lock: JsonObject): LockEntry[] {
  if ("baselineVersion" in lock && !("servers" in lock)) return [fromMcpreflightBaseline(lock)];
  if (!Array.isArray(lock.servers)) throw new Error("it is no mcp-trust lock file");
  if (lock.lockVersion !== LOCK_VERSION) throw new Error("it is from another version of mcp-trust");
  const faulty = lock.servers.findIndex((server) => !isLockEntry(server));
  if (faulty !== -1) throw new Error(`server ${faulty + 1} in it is malformed`);
  return lock.servers.filter(isLockEntry).map(withSoundTerms);
}

/** The file that is meant when none is named: ours, unless only mcpreflight's is there. */
function defaultPath(): string {
  return !existsSync(LOCK_FILE) && existsSync(MCPREFLIGHT_BASELINE) ? MCPREFLIGHT_BASELINE : LOCK_FILE;
}

/** A file that does not exist reads as one with no servers. */
export function readLock(path: string = defaultPath()): LockFile {
  const hasItsName = basename(path) === MCPREFLIGHT_BASELINE;
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error("it is over 128 MiB");
    const json = parseJsonFile(decodeText(readFileSync(path)));
    if (nestsTooDeep(json, MAX_NESTING + 5)) throw new Error("it is nested too deep");
    const lock = asObject(json);
    const isMcpreflight = hasItsName || "baselineVersion" in lock;
    return {
      path,
      exists: true,
      servers: serversIn(lock),
      isMcpreflight,
      createdAt: asString(lock.createdAt),
    };
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw new UnreadableLock(`${path} cannot be read: ${messageOf(error)}`);
    return { path, exists: false, servers: [], isMcpreflight: hasItsName, createdAt: null };
  }
}

/** Sorted and with no time in it, so that it changes only when a server does. */
export function writeLock(path: string, entries: LockEntry[], otherFields: object = {}): void {
  const servers = entries.toSorted((a, b) => (a.url + a.id < b.url + b.id ? -1 : 1));
  try {
    replaceFile(path, `${visibleJson({ ...otherFields, lockVersion: LOCK_VERSION, servers })}\n`);
  } catch (error) {
    throw new UserError(`${path} cannot be written: ${messageOf(error)}`);
  }
}
