import { asArray, clip, type OAuthObservation, type Observation } from "@mcp-trust/core";
import type { Visit } from "@mcp-trust/egress";
import { type DocumentCache, fetchShared } from "./documents.ts";

const WELL_KNOWN = "/.well-known/oauth-protected-resource";
const MAX_SERVERS = 10;

/** The resource metadata that the server's challenge names, if it names any. */
export function namedMetadataUrl({ url, obstacle }: Observation): string | null {
  const challenge = obstacle?.type === "answer" ? (obstacle.challenge ?? "") : "";
  const [, quoted, bare] = /resource_metadata\s?=\s?(?:"([^"]*)"|([^\s,]+))/i.exec(challenge) ?? [];
  const named = quoted || bare;
  return named && URL.canParse(named, url) ? new URL(named, url).href : null;
}

/** Reads which authorization servers a gated endpoint sends its clients to. */
export async function probeOAuth(
  visit: Visit,
  observation: Observation,
  signal: AbortSignal,
  cache?: DocumentCache,
): Promise<OAuthObservation> {
  const { origin, pathname } = new URL(observation.url);
  const namedUrl = namedMetadataUrl(observation);
  const candidates = namedUrl
    ? [namedUrl]
    : [origin + WELL_KNOWN + pathname.replace(/^\/$/, ""), origin + WELL_KNOWN];
  const asked = { at: observation.at, namedUrl };
  for (const metadataUrl of new Set(candidates)) {
    const metadata = await fetchShared(visit, new URL(metadataUrl), signal, cache);
    if (metadata === "stop") break;
    const listed = typeof metadata === "object" ? asArray(metadata.authorization_servers) : [];
    const servers = listed.filter((server) => typeof server === "string").slice(0, MAX_SERVERS);
    if (servers.length > 0) {
      return {
        ...asked,
        metadataUrl,
        authorizationServers: [...new Set(servers.map((one) => clip(one, 500)))].sort(),
      };
    }
  }
  return { ...asked, metadataUrl: null, authorizationServers: null };
}
