import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  asObject,
  codeOf,
  decodeText,
  isObject,
  MINUTE,
  messageOf,
  pause,
  tryParseJson,
  UsageError,
} from "@mcp-trust/core";
import { EgressError } from "@mcp-trust/egress";
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { replaceFile } from "../pins/replace-file.ts";

/** All that it takes to get a new token without asking the MCP server where from. */
export interface Login {
  /** With any token in its path masked. */
  url: string;
  grant: "authorization_code" | "client_credentials";
  /** The authorization server, if its user named it. Such a one may be private. */
  namedIssuer?: string;
  scope?: string;
  resource?: string;
  discovery: OAuthDiscoveryState;
  client: StoredOAuthClientInformation;
  tokens: StoredOAuthTokens;
  /** In milliseconds since 1970. Absent when the token came with no lifetime. */
  renewAt?: number;
}

/** Of kind `login` when the user must sign in again, and `ours` when a later try may work. */
export class RenewalFailed extends EgressError {}

const VERSION = 1;
const LOCK_RETRY_MS = 50;
/** Longer than any renewal, so a lock of this age was left by a process that died. */
const STALE_LOCK_MS = MINUTE;

/** Undefined for an account with no home. */
export function loginFilePath(env: NodeJS.ProcessEnv): string | undefined {
  const folder = env.XDG_CONFIG_HOME || env.APPDATA || (env.HOME && join(env.HOME, ".config"));
  return env.MCP_TRUST_LOGIN_FILE || (folder ? join(folder, "mcp-trust", "logins.json") : undefined);
}

function isLogin(value: unknown): value is Login {
  if (!isObject(value) || !isObject(value.discovery) || !isObject(value.client)) return false;
  return typeof asObject(value.tokens).access_token === "string";
}

/** By endpoint id. A parser's message would quote the file, so none is passed on. */
export function readLogins(path: string): Map<string, Login> {
  if (!existsSync(path)) return new Map();
  try {
    const file = asObject(tryParseJson(decodeText(readFileSync(path))));
    const entries: [string, unknown][] = Object.entries(asObject(file.logins));
    const logins = entries.filter((entry): entry is [string, Login] => isLogin(entry[1]));
    if (file.loginsVersion === VERSION && logins.length === entries.length) return new Map(logins);
    throw new Error("it is not a file of logins that this version wrote. Delete it, and log in again");
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

async function takeLock(lock: string): Promise<void> {
  mkdirSync(dirname(lock), { recursive: true, mode: 0o700 });
  for (;;) {
    try {
      return mkdirSync(lock);
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - takenAt > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
    await pause(LOCK_RETRY_MS);
  }
}

/**
 * Replaces one login, or removes it. Processes take turns: a refresh token that is used twice
 * makes many authorization servers revoke the whole grant.
 */
export async function changeLogin(
  path: string,
  id: string,
  change: (stored: Login | undefined) => Promise<Login | undefined>,
): Promise<Login | undefined> {
  const lock = `${path}.lock`;
  await takeLock(lock).catch((error: unknown) => {
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}`);
  });
  try {
    const logins = readLogins(path);
    const login = await change(logins.get(id));
    if (login) logins.set(id, login);
    else logins.delete(id);
    const file = { loginsVersion: VERSION, logins: Object.fromEntries(logins) };
    replaceFile(path, `${JSON.stringify(file, null, 2)}\n`, 0o600);
    return login;
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

export function secretsOf({ tokens, client }: Partial<Pick<Login, "tokens" | "client">>): string[] {
  return [tokens?.access_token, tokens?.refresh_token, client?.client_secret].flatMap((one) => one ?? []);
}
