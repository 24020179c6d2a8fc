import { type OddityId, visible } from "@mcp-trust/core";
import type { Level, Rule } from "./rule.ts";

const HTTP = "MCP 2026-07-28, basic/transports/streamable-http";
const LEGACY_HTTP = "MCP 2025-11-25, basic/transports";
const LIFECYCLE = "MCP 2025-11-25, basic/lifecycle";
const MESSAGES = "MCP 2026-07-28, basic, Messages";
const PAGING = "MCP 2026-07-28, server/utilities/pagination";

const ODDITIES: Record<OddityId, [level: Level, fix: string, source: string]> = {
  redirected: [
    "info",
    "List the final URL: some clients turn a redirected POST into a GET.",
    "RFC 9110, 15.4",
  ],
  redirect_downgrade: ["warn", "Have the application trust its proxy's X-Forwarded-Proto.", "RFC 9110, 15.4"],
  unasked_compression: ["info", "Compress only as Accept-Encoding allows.", "RFC 9110, 12.5.3"],
  byte_order_mark: ["warn", "Send JSON with no byte order mark.", "RFC 8259, 8.1"],
  wrong_content_type: ["warn", "Label replies application/json or text/event-stream.", HTTP],
  id_mismatch: ["warn", "Echo the request's id unchanged.", MESSAGES],
  missing_jsonrpc: ["warn", 'Put "jsonrpc": "2.0" in every message.', MESSAGES],
  stream_left_open: ["info", "End the response after the reply.", HTTP],
  stream_resumed: ["info", "None needed, though not every client resumes a stream.", LEGACY_HTTP],
  server_request: ["warn", "Ask a client only for what its capabilities declare.", LIFECYCLE],
  discover_failed: ["info", "Answer an unknown method with error -32601.", "JSON-RPC 2.0, 5.1"],
  version_refused: ["warn", "Answer initialize with a version that you support.", LIFECYCLE],
  notification_status: ["info", "Answer a notification with an empty 202.", HTTP],
  session_lost: ["warn", "Share sessions between replicas, or run without sessions.", LEGACY_HTTP],
  session_not_closed: ["info", "Answer DELETE promptly, with 405 if need be.", LEGACY_HTTP],
  null_cursor: ["warn", "Leave nextCursor out of the last page: some clients reject null.", PAGING],
  repeated_page: ["warn", "Leave nextCursor out of the last page.", PAGING],
  undeclared_tools: ["warn", "Declare capabilities.tools.", "MCP 2026-07-28, server/tools, Capabilities"],
};

/** One rule for each oddity that the probe puts up with. */
export const wireOddities: Rule[] = Object.entries(ODDITIES).map(([id, [level, fix, source]]) => ({
  id,
  level,
  fix,
  source,
  owasp: [],
  judge({ observation }) {
    const seen = observation.oddities.find((oddity) => oddity.id === id);
    return seen ? visible(seen.detail) : null;
  },
}));
