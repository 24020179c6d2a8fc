export type UrlRole = "domain" | "server_card" | "agent_card" | "endpoint";

const SERVER_CARD =
  /(?:\/(?:mcp-)?server-cards?(?:\.json)?|\/ai-catalog\.json|\/\.well-known\/(?:[^/]+\/)*[^/]+\.json)\/?$/i;
const AGENT_CARD = /\/(?:agent-card|\.well-known\/agent)\.json$/i;

/** What a normalised URL stands for, by its path. A domain's root may be an endpoint as well. */
export function roleOf(url: string): UrlRole {
  const path = /^[^/]*\/\/[^/]*([^?]*)/.exec(url)?.[1] ?? "";
  if (path === "/") return "domain";
  if (AGENT_CARD.test(path)) return "agent_card";
  return SERVER_CARD.test(path) ? "server_card" : "endpoint";
}
