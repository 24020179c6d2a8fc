import {
  failIf,
  type IssuerFacts,
  notApplicable,
  type OAuthObservation,
  type Outcome,
  pass,
  unknown,
} from "@mcp-trust/core";
import { type FindingRule, quoted, type Seen } from "../rule.ts";

const DISCOVERY = "MCP 2026-07-28, basic/authorization/authorization-server-discovery";
const SECURITY = "MCP 2026-07-28, basic/authorization/security-considerations";
const owasp = ["MCP07"];
const UNREAD = unknown("Its OAuth metadata was not read.");

type Judge = FindingRule<Seen>["judge"];
type Metadata = NonNullable<IssuerFacts["metadata"]>;

function ofOAuth(judge: (oauth: OAuthObservation, seen: Seen) => Outcome): Judge {
  return (seen) => {
    if (seen.observation.oauth) return judge(seen.observation.oauth, seen);
    return seen.state === "live" ? notApplicable("It asks for no sign-in.") : UNREAD;
  };
}

function ofResource(find: (oauth: OAuthObservation, seen: Seen) => string | false): Judge {
  return ofOAuth((oauth, seen) => {
    const absent = oauth.wasAsked ? notApplicable("It has no resource metadata.") : UNREAD;
    return failIf(find(oauth, seen), oauth.resource === null ? absent : pass());
  });
}

function ofIssuers(find: (facts: IssuerFacts) => string | false | null): Judge {
  return ofOAuth(({ issuers, wasAsked }) => {
    if (issuers.length === 0) return wasAsked ? notApplicable("It names no authorization server.") : UNREAD;
    const faults = issuers.map((facts) => {
      const found = find(facts);
      return found && `${quoted(facts.issuer)} ${found}`;
    });
    return failIf(faults, issuers.every(({ metadata }) => metadata) ? pass() : UNREAD);
  });
}

function ofMetadata(find: (metadata: Metadata, issuer: string) => string | false): Judge {
  return ofIssuers(({ metadata, issuer }) => metadata && find(metadata, issuer));
}

const withoutSlash = (url: string): string => url.replace(/\/$/, "");

/** As the official SDK has it: the same origin, and a path that the endpoint lies under. */
function covers(resource: string, endpoint: string): boolean {
  if (!URL.canParse(resource)) return false;
  const folder = ({ origin, pathname }: URL): string => `${withoutSlash(origin + pathname)}/`;
  return folder(new URL(endpoint)).startsWith(folder(new URL(resource)));
}

export const oauthRules: FindingRule<Seen>[] = [
  {
    id: "resource_metadata_unusable",
    level: "warn",
    title: "The resource metadata leads nowhere",
    why: "A client learns from it where to sign in.",
    fix: "Serve a JSON document there that lists at least one of authorization_servers.",
    source: `${DISCOVERY} (MUST)`,
    owasp,
    judge: ofResource(({ namedUrl, resource, authorizationServers, wasAsked }) => {
      if (authorizationServers || !wasAsked) return false;
      if (resource !== null) return "The resource metadata lists no authorization server.";
      return (
        namedUrl !== null && `The challenge names ${quoted(namedUrl)}, which serves no resource metadata.`
      );
    }),
  },
  {
    id: "resource_mismatch",
    level: "warn",
    title: "The resource metadata is about another URL",
    why: "Clients refuse it, since a token would be issued for something else.",
    fix: "Set resource to the URL of the MCP endpoint.",
    source: "RFC 9728, 3.3",
    owasp,
    judge: ofResource(
      ({ resource }, { observation }) =>
        resource !== null &&
        !covers(resource, observation.url) &&
        (resource === "" ? "The metadata names no resource." : `Its resource is ${quoted(resource)}.`),
    ),
  },
  {
    id: "no_issuer_metadata",
    level: "warn",
    title: "The authorization server publishes no metadata",
    why: "A client cannot find its endpoints.",
    fix: "Serve /.well-known/oauth-authorization-server or /.well-known/openid-configuration for the issuer.",
    source: `${DISCOVERY} (MUST)`,
    owasp,
    judge: ofIssuers(
      ({ wasAsked, metadata }) => wasAsked && !metadata && "has no metadata at any well-known path",
    ),
  },
  {
    id: "issuer_mismatch",
    level: "warn",
    title: "The metadata names another issuer",
    why: "A client must not use such metadata.",
    fix: "Make issuer and the entry in authorization_servers the same string.",
    source: `${DISCOVERY} (MUST)`,
    owasp,
    judge: ofMetadata(
      ({ issuer }, asked) => withoutSlash(issuer) !== withoutSlash(asked) && `calls itself ${quoted(issuer)}`,
    ),
  },
  {
    id: "no_pkce",
    level: "warn",
    title: "PKCE with S256 is not advertised",
    why: "A client must refuse to sign in without PKCE, and must use S256.",
    fix: "Support S256 and list it in code_challenge_methods_supported.",
    source: `${SECURITY} (MUST)`,
    owasp: ["MCP07", "MCP01"],
    judge: ofMetadata(({ offersS256 }) => !offersS256 && "does not list S256"),
  },
  {
    id: "oauth_over_http",
    level: "warn",
    title: "An OAuth endpoint is plain http",
    why: "Codes and tokens would cross the network in the clear.",
    fix: "Use https for each endpoint of the authorization server.",
    source: `${SECURITY} (MUST)`,
    owasp: ["MCP07", "MCP01"],
    judge: ofMetadata(({ plainHttp }) => plainHttp.length > 0 && `uses http for ${plainHttp.join(", ")}`),
  },
  {
    id: "no_resource_metadata",
    level: "info",
    title: "It asks for credentials, with no resource metadata",
    why: "That suits an API key. A current client cannot start an OAuth sign-in without it.",
    fix: "If you use OAuth, serve /.well-known/oauth-protected-resource and name it in WWW-Authenticate.",
    source: DISCOVERY,
    owasp,
    judge: ofResource(
      ({ wasAsked, namedUrl, resource }, { state }) =>
        state === "auth_required" &&
        wasAsked &&
        namedUrl === null &&
        resource === null &&
        "Neither the challenge nor a well-known path gives resource metadata.",
    ),
  },
  {
    id: "relies_on_dcr",
    level: "info",
    title: "Clients can register only dynamically",
    why: "Dynamic client registration is deprecated in favour of client-ID metadata documents.",
    fix: "Support client-ID metadata documents, and set client_id_metadata_document_supported.",
    source: "MCP 2026-07-28, basic/authorization/client-registration (SHOULD)",
    owasp,
    judge: ofMetadata(
      (metadata) =>
        metadata.registersClients &&
        !metadata.takesClientIdDocuments &&
        "offers dynamic registration but not client-ID metadata documents",
    ),
  },
  {
    id: "needs_preregistration",
    level: "info",
    title: "Clients must be registered by hand",
    why: "A client that the authorization server does not know already cannot sign in.",
    fix: "Support client-ID metadata documents, or document how to get a client id.",
    source: "MCP 2026-07-28, basic/authorization/client-registration (SHOULD)",
    owasp,
    judge: ofMetadata(
      (metadata) =>
        !metadata.registersClients &&
        !metadata.takesClientIdDocuments &&
        "offers no way for a client to register",
    ),
  },
  {
    id: "no_rfc9207_iss",
    level: "info",
    title: "Authorization responses do not name their issuer",
    why: "Without iss, a client that uses several authorization servers is open to mix-up attacks.",
    fix: "Send iss, and set authorization_response_iss_parameter_supported.",
    source: "MCP 2026-07-28, basic/authorization, Authorization Response Validation (SHOULD)",
    owasp,
    judge: ofMetadata(({ sendsIss }) => !sendsIss && "does not advertise the iss parameter of RFC 9207"),
  },
  {
    id: "oauth_not_checked",
    level: "info",
    title: "OAuth metadata could not be read",
    why: "A request for it got no answer or was not allowed, so the rules above prove nothing.",
    fix: "Check that the metadata is public and on a public address.",
    source: DISCOVERY,
    owasp: [],
    judge: ofResource(({ wasAsked, issuers }) => {
      const silent = issuers.find((facts) => !facts.wasAsked);
      if (silent) return `Not checked: the metadata of ${quoted(silent.issuer)}.`;
      return !wasAsked && "Not checked: the resource metadata.";
    }),
  },
];
