import { failIf, notApplicable, unknown } from "@mcp-trust/core";
import type { FindingRule } from "../rule.ts";

/** What a client's config says of a server, beside what the server does. */
export interface ConfigFacts {
  sseOnly: boolean;
  /** Null when we could not tell. */
  speaksSse: boolean | null;
}

export const CONFIG_RULES: FindingRule<ConfigFacts>[] = [
  {
    id: "config_transport_mismatch",
    level: "warn",
    title: "The config says sse, but the server speaks only Streamable HTTP",
    why: "A client that does as the config says waits for an HTTP+SSE stream, and never connects.",
    fix: 'Set the entry\'s type to Streamable HTTP, which most clients call "http". The server needs no change.',
    source: "MCP 2025-11-25, basic/transports, Backwards Compatibility",
    owasp: [],
    judge({ sseOnly, speaksSse }) {
      if (!sseOnly) return notApplicable("No config says sse.");
      if (speaksSse === null) return unknown("We could not tell whether it offers HTTP+SSE.");
      return failIf(
        !speaksSse &&
          "The config says sse. The server answered over Streamable HTTP, and a GET gave no endpoint event.",
      );
    },
  },
];
