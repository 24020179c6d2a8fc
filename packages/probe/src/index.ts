export { type AgentCardTarget, probeAgentCard } from "./documents/a2a.ts";
export { cardClient } from "./documents/card-client.ts";
export { probeLive } from "./documents/card-live.ts";
export type { DocumentCache, FetchedDocument } from "./documents/documents.ts";
export { namedMetadataUrl, probeOAuth } from "./documents/oauth.ts";
export { askForChallenge, type ChallengeAnswer, type ChallengeMethod } from "./documents/x402.ts";
export { opensSseStream, speaksModern } from "./mcp/handshake.ts";
export { CLOSE_TIMEOUT_MS, type McpProbe, type McpTarget, type ProbeLimits, probeMcp } from "./mcp/mcp.ts";
