import {
  asArray,
  asString,
  clip,
  type IssuerFacts,
  type OAuthObservation,
  type Observation,
} from "@mcp-trust/core";
import type { Visit } from "@mcp-trust/egress";
import { type DocumentCache, fetchShared } from "./documents.ts";
import { type Fetch, issuerMetadataUrls, readIssuer } from "./issuer.ts";

const WELL_KNOWN = "/.well-known/oauth-protected-resource";
const MAX_SERVERS = 10;
const MAX_SERVERS_READ = 3;

/** The resource metadata that the server's challenge names, if it names any. */
export function namedMetadataUrl({ url, obstacle }: Observation): string | null {
  const challenge = obstacle?.type === "answer" ? (obstacle.challenge ?? "") : "";
  const [, quoted, bare] = /resource_metadata\s?=\s?(?:"([^"]*)"|([^\s,]+))/i.exec(challenge) ?? [];
  const named = quoted || bare;
  return named && URL.canParse(named, url) ? new URL(named, url).href : null;
}

type ResourceFacts = Pick<OAuthObservation, "metadataUrl" | "authorizationServers" | "resource" | "wasAsked">;

async function readResource(urls: string[], fetch: Fetch): Promise<ResourceFacts> {
  const facts: ResourceFacts = {
    metadataUrl: null,
    authorizationServers: null,
    resource: null,
    wasAsked: true,
  };
  for (const metadataUrl of new Set(urls)) {
    const metadata = await fetch(metadataUrl);
    if (metadata === "stop" || metadata === "unanswered") facts.wasAsked = false;
    if (metadata === "stop") break;
    if (typeof metadata !== "object") continue;
    const resource = clip(asString(metadata.resource) ?? "", 500);
    const listed = asArray(metadata.authorization_servers).filter((server) => typeof server === "string");
    const servers = [...new Set(listed.slice(0, MAX_SERVERS).map((one) => clip(one, 500)))].sort();
    if (servers.length > 0) return { metadataUrl, authorizationServers: servers, resource, wasAsked: true };
    if (resource !== "") facts.resource = resource;
  }
  return facts;
}

/** Follows OAuth discovery as a client would, up to the point where it would register or sign in. */
export async function probeOAuth(
  visit: Visit,
  observation: Observation,
  signal: AbortSignal,
  cache?: DocumentCache,
): Promise<OAuthObservation> {
  const { origin, pathname } = new URL(observation.url);
  const fetch: Fetch = (url) => fetchShared(visit, new URL(url), signal, cache);
  const namedUrl = namedMetadataUrl(observation);
  const wellKnown = [origin + WELL_KNOWN + pathname.replace(/^\/$/, ""), origin + WELL_KNOWN];
  const facts = await readResource(namedUrl ? [namedUrl] : wellKnown, fetch);

  const issuers: IssuerFacts[] = [];
  for (const issuer of facts.authorizationServers?.slice(0, MAX_SERVERS_READ) ?? []) {
    issuers.push(await readIssuer(issuer, issuerMetadataUrls(issuer), fetch));
  }
  if (observation.obstacle && !namedUrl && facts.wasAsked && issuers.length === 0) {
    // MCP 2025-03-26 has no resource metadata: the server's own origin is the issuer.
    const own = await readIssuer(origin, issuerMetadataUrls(origin).slice(0, 1), fetch);
    if (own.metadata) issuers.push(own);
  }
  return { at: observation.at, namedUrl, ...facts, issuers };
}
