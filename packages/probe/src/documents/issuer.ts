import { asArray, asString, clip, type IssuerFacts, isLoopback, type JsonObject } from "@mcp-trust/core";
import type { FetchedDocument } from "./documents.ts";

export type Fetch = (url: string) => Promise<FetchedDocument>;

const ENDPOINTS = ["issuer", "authorization_endpoint", "token_endpoint", "registration_endpoint"];

/** In the order that MCP prescribes. */
export function issuerMetadataUrls(issuer: string): string[] {
  if (!/^https?:/i.test(issuer) || !URL.canParse(issuer)) return [];
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const urls = [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ];
  return [...new Set(urls)];
}

function describe(url: string, metadata: JsonObject): IssuerFacts["metadata"] {
  const isPlainHttp = (key: string): boolean => {
    const endpoint = asString(metadata[key]) ?? "";
    return /^http:/i.test(endpoint) && !(URL.canParse(endpoint) && isLoopback(endpoint));
  };
  return {
    url,
    issuer: clip(asString(metadata.issuer) ?? "", 500),
    offersS256: asArray(metadata.code_challenge_methods_supported).includes("S256"),
    takesClientIdDocuments: metadata.client_id_metadata_document_supported === true,
    registersClients: typeof metadata.registration_endpoint === "string",
    sendsIss: metadata.authorization_response_iss_parameter_supported === true,
    plainHttp: ENDPOINTS.filter(isPlainHttp),
  };
}

/** Reads an authorization server's metadata from the first of `urls` that has any. */
export async function readIssuer(issuer: string, urls: string[], fetch: Fetch): Promise<IssuerFacts> {
  let wasAsked = true;
  for (const url of urls) {
    const metadata = await fetch(url);
    if (metadata === "stop" || metadata === "unanswered") wasAsked = false;
    if (metadata === "stop") break;
    // Catch-all routes answer every path with some object.
    if (typeof metadata === "object" && ENDPOINTS.some((key) => key in metadata)) {
      return { issuer, wasAsked: true, metadata: describe(url, metadata) };
    }
  }
  return { issuer, wasAsked, metadata: null };
}
