export { type CardTarget, probeAgentCard } from "./a2a.ts";
export { cardClient } from "./card-client.ts";
export { probeLive } from "./card-live.ts";
export type { DocumentCache, Fetched } from "./documents.ts";
export { speaksModern } from "./handshake.ts";
export { FAREWELL_MS, type McpProbe, type McpTarget, type ProbeLimits, probeMcp } from "./mcp.ts";
export { namedMetadataUrl, probeOAuth } from "./oauth.ts";
export { askForChallenge, type ChallengeAnswer, type ChallengeMethod } from "./x402.ts";
