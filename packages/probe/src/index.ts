export { type CardTarget, probeAgentCard } from "./a2a.ts";
export { FAREWELL_MS, type McpProbe, type McpTarget, type ProbeLimits, probeMcp } from "./mcp.ts";
