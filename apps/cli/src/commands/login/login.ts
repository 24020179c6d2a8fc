import { type TypedUrl, typedUrl, UsageError } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { changeLogin, loginFilePath, readLogins, warnOfCredential } from "@mcp-trust/engine";
import { urlIn } from "@mcp-trust/sources/pasted";
import type { Settings } from "../../command-line/settings.ts";
import { notice } from "../../formats/output.ts";
import { probeOptions } from "../../wiring/probe-options.ts";
import { userBrowser } from "./browser.ts";

interface LoginFlags {
  clientCredentials?: boolean;
  clientId?: string;
  issuer?: string;
  scope?: string;
  callbackPort?: string;
  browser: boolean;
}

function locate(input: string): { target: TypedUrl; id: string; path: string; isStored: boolean } {
  const target = typedUrl(urlIn(input));
  if (!target) throw new UsageError("give the server's http or https URL");
  warnOfCredential(target, notice);
  const path = loginFilePath(process.env);
  if (!path)
    throw new UsageError("there is no home folder: set MCP_TRUST_LOGIN_FILE to where logins are kept");
  const id = endpointIdOf(target.url);
  return { target, id, path, isStored: readLogins(path).has(id) };
}

export async function login(settings: Settings, input: string, flags: LoginFlags): Promise<void> {
  const { clientCredentials, clientId, issuer, scope, callbackPort = "0" } = flags;
  const { target, id, path } = locate(input);
  const secret = process.env.MCP_TRUST_CLIENT_SECRET?.trim() || undefined;
  if (clientCredentials && !(clientId && secret))
    throw new UsageError("--client-credentials needs --client-id, and the secret in MCP_TRUST_CLIENT_SECRET");
  if (issuer !== undefined && !(/^https?:\/\//i.test(issuer) && URL.canParse(issuer)))
    throw new UsageError("--issuer must be an http or https URL");
  if (!/^\d+$/.test(callbackPort) || Number(callbackPort) > 65535)
    throw new UsageError("--callback-port must be a whole number up to 65535");

  const { signIn } = await import("@mcp-trust/engine/oauth");
  const browser = clientCredentials ? undefined : await userBrowser(Number(callbackPort), flags.browser);
  const client = clientId ? { client_id: clientId, client_secret: secret } : undefined;
  const fresh = await signIn({ target, browser, client, issuer, scope }, probeOptions(settings));
  await changeLogin(path, id, async () => fresh);
  console.log(`Signed in to ${target.shown}. The tokens are in ${path}.`);
  if (browser && !fresh.tokens.refresh_token)
    notice("No refresh token was issued: log in again when this one expires.");
}

export async function logout(input: string): Promise<void> {
  const { target, id, path, isStored } = locate(input);
  if (isStored) await changeLogin(path, id, async () => undefined);
  console.log(isStored ? `Forgot the login for ${target.shown}.` : `There is no login for ${target.shown}.`);
}
