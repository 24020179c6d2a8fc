import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { asObject, decodeText, isObject, messageOf, tryParseJson, UsageError } from "@mcp-trust/core";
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
/** A minute in all, which is longer than any renewal. */
const LOCK_RETRIES = { retries: 600, factor: 1, minTimeout: 100 };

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

async function takeLock(path: string): Promise<() => Promise<void>> {
  // Loaded late, since it adds signal handlers and few runs change a login.
  const { lock } = await import("proper-lockfile");
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return lock(path, { realpath: false, retries: LOCK_RETRIES });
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
  const release = await takeLock(path).catch((error: unknown) => {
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
    await release();
  }
}

export function secretsOf({ tokens, client }: Partial<Pick<Login, "tokens" | "client">>): string[] {
  return [tokens?.access_token, tokens?.refresh_token, client?.client_secret].flatMap((one) => one ?? []);
}
