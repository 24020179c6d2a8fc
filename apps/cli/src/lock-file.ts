import { existsSync, readFileSync, statSync } from "node:fs";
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
} from "@mcp-trust/core";
import type { Locked } from "@mcp-trust/engine";
import { STATES } from "@mcp-trust/judge";
import { parseJsonFile } from "@mcp-trust/sources/json-file";
import { toJson } from "./formats/output.ts";
import { challengeIn, fromPeerBaseline, PEER_BASELINE } from "./mcpreflight/baseline.ts";
import { replaceFile } from "./replace-file.ts";

const LOCK_FILE = "mcp-trust.lock.json";
const LOCK_VERSION = 1;
const MAX_BYTES = 128 * 1024 * 1024;

export interface Lock {
  servers: Locked[];
  /** It holds the fields of an mcpreflight baseline. */
  isPeers: boolean;
  createdAt: string | null;
}

export class UnreadableLock extends UserError {}

function isLocked(value: Json): value is Locked & JsonObject {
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

/** A file may have been edited, so its terms are read as a server's would be. */
function withSoundTerms(server: Locked & JsonObject): Locked {
  const { payment, challenge }: JsonObject = server;
  return {
    ...server,
    payment: isObject(payment) ? paymentTermsOf(payment) : undefined,
    challenge: isObject(challenge) ? challengeIn(challenge, challenge.method) : undefined,
  };
}

function serversIn(lock: JsonObject): Locked[] {
  if ("baselineVersion" in lock && !("servers" in lock)) return [fromPeerBaseline(lock)];
  if (!Array.isArray(lock.servers)) throw new Error("it is no mcp-trust lock file");
  if (lock.lockVersion !== LOCK_VERSION) throw new Error("it is from another version of mcp-trust");
  const faulty = lock.servers.findIndex((server) => !isLocked(server));
  if (faulty !== -1) throw new Error(`server ${faulty + 1} in it is malformed`);
  return lock.servers.filter(isLocked).map(withSoundTerms);
}

/** Null when there is no such file. */
export function readLock(path: string): Lock | null {
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error("it is over 128 MiB");
    const json = parseJsonFile(decodeText(readFileSync(path)));
    if (nestsTooDeep(json, MAX_NESTING + 5)) throw new Error("it is nested too deep");
    const lock = asObject(json);
    return {
      servers: serversIn(lock),
      isPeers: "baselineVersion" in lock,
      createdAt: asString(lock.createdAt),
    };
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw new UnreadableLock(`${path} cannot be read: ${messageOf(error)}`);
  }
}

/** The file that is meant when none is named: ours, unless only mcpreflight's is there. */
export function lockPath(named: string | undefined): string {
  return named ?? (!existsSync(LOCK_FILE) && existsSync(PEER_BASELINE) ? PEER_BASELINE : LOCK_FILE);
}

/** Sorted and with no time in it, so that it changes only when a server does. */
export function writeLock(path: string, locked: Locked[], peerFields: object = {}): void {
  const servers = locked.toSorted((a, b) => (a.url + a.id < b.url + b.id ? -1 : 1));
  try {
    replaceFile(path, `${toJson({ ...peerFields, lockVersion: LOCK_VERSION, servers })}\n`);
  } catch (error) {
    throw new UserError(`${path} cannot be written: ${messageOf(error)}`);
  }
}
