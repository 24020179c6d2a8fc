import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, request as httpRequest, type IncomingMessage, type RequestListener } from "node:http";
import { createServer as createSecureServer, request as httpsRequest } from "node:https";
import type { AddressInfo } from "node:net";
import Provider, { type Configuration } from "oidc-provider";
import type { Certificate } from "./authority.ts";
import { type Handler, send, sendJson } from "./server.ts";

const METADATA = "/.well-known/oauth-protected-resource";
const SCOPE = "mcp";

/** Answers 401 unless the header has this value. */
export function behindApiKey(header: string, value: string, handler: Handler): Handler {
  return (call) => {
    if (call.url.pathname.startsWith("/.well-known/")) return send(call, 404);
    return call.headers[header] === value ? handler(call) : sendJson(call, 401, { error: "invalid API key" });
  };
}

export interface AuthorizationServer {
  issuer: string;
  /** A registered client for the client credentials grant. */
  client: { id: string; secret: string };
  /** The `grant_type` of each token that was issued. */
  grants: string[];
  /** Every access and refresh token that was issued. */
  tokens: string[];
  /** Makes `handler` a resource server, at `/mcp`, that takes only this server's tokens for it. */
  protect(handler: Handler): Handler;
  /** Revokes the access tokens, and with `"all"` the refresh tokens too. */
  revoke(which?: "all"): Promise<void>;
  close(): void;
}

function configuration(client: AuthorizationServer["client"], tokenSeconds: number): Configuration {
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });
  const machine = { grant_types: ["client_credentials"], redirect_uris: [], response_types: [] };
  return {
    clients: [{ client_id: client.id, client_secret: client.secret, ...machine }],
    clientDefaults: { id_token_signed_response_alg: "ES256" },
    jwks: { keys: [key] },
    cookies: { keys: ["for tests"] },
    scopes: ["openid", "offline_access", SCOPE],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: {
      ...{ Grant: 3600, Interaction: 3600, RefreshToken: 3600, Session: 3600 },
      ...{ AccessToken: tokenSeconds, ClientCredentials: tokenSeconds },
    },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: { getResourceServerInfo: (_, audience) => ({ scope: SCOPE, audience }) },
    },
  };
}

/** Stands in for a user who signs in and consents at once. */
function consenting(provider: Provider): RequestListener {
  const callback = provider.callback();
  return async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return callback(request, response);
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: "user", clientId: String(params.client_id) });
    grant.addOIDCScope(String(params.scope));
    grant.addResourceScope(String(params.resource), SCOPE);
    const result = { login: { accountId: "user" }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  };
}

/** `oidc-provider` at `auth.test.localhost`, with dynamic registration and rotating refresh tokens. */
export async function serveAuthorization(
  options: { certificate?: Certificate; tokenSeconds?: number } = {},
): Promise<AuthorizationServer> {
  const { certificate, tokenSeconds = 600 } = options;
  const server = certificate ? createSecureServer(certificate) : createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const issuer = `${certificate ? "https" : "http"}://auth.test.localhost:${port}`;
  const client = { id: "watcher", secret: "Zq8xW2mK5vB7nR4tY9cL3pD6" };
  const provider = new Provider(issuer, configuration(client, tokenSeconds));
  server.on("request", consenting(provider));

  const [grants, tokens]: [string[], string[]] = [[], []];
  provider.on("grant.success", ({ oidc, body }) => {
    const issued = body as { access_token: string; refresh_token?: string };
    grants.push(String(oidc.params?.grant_type));
    tokens.push(issued.access_token, ...(issued.refresh_token ? [issued.refresh_token] : []));
  });
  const find = async (token: string) =>
    (await provider.AccessToken.find(token)) ?? (await provider.ClientCredentials.find(token));
  return {
    issuer,
    client,
    grants,
    tokens,
    protect: (handler) => async (call) => {
      const { origin, pathname } = call.url;
      const resource = `${origin}/mcp`;
      if (pathname.startsWith(METADATA))
        return sendJson(call, 200, { resource, authorization_servers: [issuer], scopes_supported: [SCOPE] });
      if (pathname !== "/mcp") return send(call, 404);
      const token = await find(call.headers.authorization?.replace(/^Bearer /, "") ?? "");
      if (token?.aud === resource) return handler(call);
      send(call, 401, "", { "www-authenticate": `Bearer resource_metadata="${origin}${METADATA}/mcp"` });
    },
    async revoke(which) {
      for (const token of tokens) {
        await (await find(token))?.destroy();
        if (which === "all") await (await provider.RefreshToken.find(token))?.destroy();
      }
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Plays the browser on loopback: follows redirects, with cookies, to the end. `ca` is the authority's PEM. */
export async function followSignIn(start: string, ca?: string): Promise<void> {
  const cookies = new Map<string, string>();
  for (let url: URL | null = new URL(start); url; ) {
    const headers = { host: url.host, cookie: [...cookies.values()].join("; ") };
    const options = { hostname: "127.0.0.1", servername: url.hostname, headers, ca, agent: false };
    const sent = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options).end();
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    for (const line of response.resume().headers["set-cookie"] ?? [])
      cookies.set(line.replace(/=.*/, ""), line.replace(/;.*/, ""));
    url = response.headers.location ? new URL(response.headers.location, url) : null;
  }
}
