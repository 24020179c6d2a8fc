import { randomUUID } from "node:crypto";
import {
  clip,
  MINUTE,
  messageOf,
  SECOND,
  shellWord,
  type TypedUrl,
  UsageError,
  UserError,
} from "@mcp-trust/core";
import { refuseExposure } from "@mcp-trust/egress";
import {
  auth,
  ClientCredentialsProvider,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
  fetchToken,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
  refreshAuthorization,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { measure } from "../check/measure.ts";
import { type Login, RenewalFailed, secretsOf } from "./login-file.ts";
import { guardedFetch, type OAuthNetwork } from "./oauth-fetch.ts";
import { Redactor } from "./redact.ts";

// The SDK takes longer to load than a check takes to run, so this file is imported only when it is needed.

export interface Browser {
  redirectUrl: string;
  /** Sends the user to the URL, and gives the query with which they come back. */
  authorize(url: URL): Promise<URLSearchParams>;
}

export interface LoginRequest {
  target: TypedUrl;
  /** Without one, the client signs in as itself. */
  browser?: Browser;
  /** Without one, a client is registered. */
  client?: Login["client"];
  issuer?: string;
  scope?: string;
}

/** A token is renewed this long before it expires, so that it lasts through a probe. */
const MARGIN_MS = MINUTE;
const PASSING_ERRORS = ["server_error", "temporarily_unavailable", "too_many_requests"];

function withLifetime(tokens: StoredOAuthTokens): Pick<Login, "tokens" | "renewAt"> {
  if (!/^[\x21-\x7e]+$/.test(tokens.access_token)) throw new UserError("the token is not fit for a header");
  const lifetimeMs = tokens.expires_in && tokens.expires_in * SECOND;
  const renewAt = lifetimeMs ? Date.now() + lifetimeMs - Math.min(MARGIN_MS, lifetimeMs / 2) : undefined;
  return { tokens: { ...tokens, id_token: undefined }, renewAt };
}

/** An authorization server's error may quote what it was sent. */
function explain(error: unknown, secrets: string[]): string {
  const message = error instanceof OAuthError ? `${error.code}: ${error.message}` : messageOf(error);
  return clip(new Redactor(secrets).redact(message).replace(/\s+/g, " "), 400);
}

/** The server's refusal says where its metadata is, and which scope it wants. */
async function challengeOf(target: TypedUrl, network: OAuthNetwork) {
  const { obstacle } = (await measure(target, network)).observation;
  if (obstacle?.type === "fault") throw new UserError(obstacle.detail);
  const challenge = obstacle?.challenge?.replace(/[^\x20-\x7e]/g, "") ?? "";
  const params = extractWWWAuthenticateParams(
    new Response(null, { headers: { "www-authenticate": challenge } }),
  );
  const isMasked = params.resourceMetadataUrl?.href.includes("REDACTED");
  return { scope: params.scope, resourceMetadataUrl: isMasked ? undefined : params.resourceMetadataUrl };
}

/** The MCP server names its authorization server, and must not get to name who receives a client's secret. */
function checkIssuer(found: string, { issuer, client, target }: LoginRequest): void {
  const normalised = (url: string): string => new URL(url).href.replace(/\/$/, "");
  if (issuer !== undefined && normalised(issuer) !== normalised(found))
    throw new UserError(`it names the authorization server ${normalised(found)}, not that of --issuer`);
  if (issuer === undefined && client?.client_secret && new URL(found).origin !== new URL(target.url).origin)
    throw new UsageError(
      `if its authorization server should get the secret, add --issuer ${shellWord(normalised(found))}`,
    );
}

/** The SDK's view of one sign-in. It writes what it learns into `draft`. */
function providerFor(draft: Partial<Login>, browser: Browser | undefined, secrets: string[]) {
  const state = randomUUID();
  let verifier = "";
  const outcome: { authorizationUrl?: URL } = {};
  const provider: OAuthClientProvider = {
    redirectUrl: browser?.redirectUrl,
    clientMetadata: {
      client_name: "mcp-trust",
      redirect_uris: browser ? [browser.redirectUrl] : [],
      grant_types: browser ? ["authorization_code", "refresh_token"] : ["client_credentials"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: { warn() {} },
    state: () => state,
    discoveryState: () => draft.discovery,
    clientInformation: () => draft.client,
    saveClientInformation(client) {
      draft.client = client;
      secrets.push(...secretsOf({ client }));
    },
    saveResourceUrl: (resource) => void Object.assign(draft, { resource }),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(draft, withLifetime(tokens)),
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
      secrets.push(value);
    },
    redirectToAuthorization: (authorizationUrl) => void Object.assign(outcome, { authorizationUrl }),
    prepareTokenRequest(scope) {
      draft.scope = scope;
      if (browser) return undefined;
      return new URLSearchParams({ grant_type: "client_credentials", ...(scope && { scope }) });
    },
  };
  return { provider, outcome };
}

async function discover(request: LoginRequest, network: OAuthNetwork, fetchFn: FetchLike) {
  const { resourceMetadataUrl, scope } = await challengeOf(request.target, network);
  const found = await discoverOAuthServerInfo(request.target.url, { resourceMetadataUrl, fetchFn });
  if (!found.resourceMetadata && !found.authorizationServerMetadata)
    throw new UserError("it publishes no OAuth metadata. If it takes an API key, use --header");
  checkIssuer(found.authorizationServerUrl, request);
  const discovery: OAuthDiscoveryState = found;
  return { discovery, scope: request.scope ?? scope };
}

/** The MCP authorization flow. It stores nothing. */
export async function signIn(request: LoginRequest, network: OAuthNetwork): Promise<Login> {
  const { target, browser, client, issuer } = request;
  const fetchFn = guardedFetch(network, [target.url, issuer]);
  const secrets = secretsOf({ client });
  try {
    refuseExposure(new URL(target.url), network.egress.proxy);
    const { discovery, scope } = await discover(request, network, fetchFn);
    const draft: Partial<Login> = { discovery, client };
    const { provider, outcome } = providerFor(draft, browser, secrets);
    const options = { serverUrl: target.url, scope, fetchFn };
    await auth(provider, options);
    if (browser && outcome.authorizationUrl) {
      const { authorizationUrl } = outcome;
      if (!/^https?:$/.test(authorizationUrl.protocol))
        throw new UserError("its sign-in page is no web page");
      refuseExposure(authorizationUrl, undefined);
      const query = await browser.authorize(authorizationUrl);
      const authorizationCode = query.get("code");
      if (!authorizationCode) throw new UserError(`the sign-in was refused (${query.get("error")})`);
      secrets.push(authorizationCode);
      await auth(provider, { ...options, authorizationCode, iss: query.get("iss") ?? undefined });
    }
    if (!draft.tokens || !draft.client) throw new UserError("no token was issued");
    const grant = browser ? "authorization_code" : "client_credentials";
    const { tokens } = draft;
    return {
      ...draft,
      url: target.shown,
      grant,
      namedIssuer: issuer,
      discovery,
      client: draft.client,
      tokens,
    };
  } catch (error) {
    const Failure = error instanceof UsageError ? UsageError : UserError;
    throw new Failure(`could not sign in to ${target.shown}: ${explain(error, secrets)}`);
  }
}

/** Asks only the token endpoint that was found at sign-in, whatever the MCP server has named since. */
export async function renew(login: Login, network: OAuthNetwork): Promise<Login> {
  const { discovery, client, tokens, scope, resource } = login;
  const { authorizationServerUrl: issuer, authorizationServerMetadata: metadata } = discovery;
  const options = { metadata, resource, fetchFn: guardedFetch(network, [login.url, login.namedIssuer]) };
  try {
    if (login.grant === "client_credentials") {
      const provider = new ClientCredentialsProvider({
        clientId: client.client_id,
        clientSecret: client.client_secret ?? "",
        expectedIssuer: metadata?.issuer ?? issuer,
      });
      return { ...login, ...withLifetime(await fetchToken(provider, issuer, { ...options, scope })) };
    }
    if (!tokens.refresh_token) throw new OAuthError("invalid_grant", "there is no refresh token");
    const refresh = { ...options, clientInformation: client, refreshToken: tokens.refresh_token };
    return { ...login, ...withLifetime(await refreshAuthorization(issuer, refresh)) };
  } catch (error) {
    const why = explain(error, secretsOf(login));
    if (!(error instanceof OAuthError) || PASSING_ERRORS.includes(error.code))
      throw new RenewalFailed("ours", `our login could not be renewed just now (${why})`);
    throw new RenewalFailed(
      "login",
      `our credential was refused at its renewal (${why}). Run mcp-trust login again`,
    );
  }
}
