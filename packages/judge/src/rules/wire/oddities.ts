import { failIf, type OddityId, pass, unknown } from "@mcp-trust/core";
import type { FindingRule, RuleInfo, Seen } from "../rule.ts";
import { resultOddity } from "./result-shapes.ts";

const HTTP = "MCP 2026-07-28, basic/transports/streamable-http";
const LEGACY_HTTP = "MCP 2025-11-25, basic/transports";
const LIFECYCLE = "MCP 2025-11-25, basic/lifecycle";
const MESSAGES = "MCP 2026-07-28, basic, Messages";
const PAGING = "MCP 2026-07-28, server/utilities/pagination";

type Row = [level: RuleInfo["level"], title: string, fix: string, source: string];

const ODDITIES: Record<OddityId, Row> = {
  invalid_handshake_result: [
    "error",
    "The handshake's result lacks a required field",
    "Send each field that the message names.",
    `${LIFECYCLE}; MCP 2026-07-28, server/discover`,
  ],
  invalid_list_result: [
    "error",
    "A page of tools lacks a required field",
    "Send each field that the message names.",
    "MCP 2026-07-28, server/utilities/caching",
  ],
  invalid_session_id: [
    "error",
    "The session id is not visible ASCII",
    "Use only the characters 0x21 to 0x7E.",
    LEGACY_HTTP,
  ],
  wrong_content_type: [
    "error",
    "A reply has the wrong media type",
    "Label replies application/json or text/event-stream.",
    HTTP,
  ],
  id_mismatch: ["error", "A reply does not echo the id", "Echo the request's id unchanged.", MESSAGES],
  missing_jsonrpc: [
    "error",
    "A reply is not marked as JSON-RPC",
    'Put "jsonrpc": "2.0" in every message.',
    MESSAGES,
  ],
  server_request: [
    "error",
    "It asks for what the client did not offer",
    "Ask a client only for what its capabilities declare.",
    LIFECYCLE,
  ],
  version_refused: [
    "error",
    "It refuses a version instead of offering another",
    "Answer initialize with a version that you support.",
    LIFECYCLE,
  ],
  notification_status: [
    "error",
    "An accepted notification does not get 202",
    "Answer a notification with an empty 202.",
    HTTP,
  ],
  undeclared_tools: [
    "error",
    "It has tools but does not declare them",
    "Declare capabilities.tools.",
    "MCP 2026-07-28, server/tools, Capabilities",
  ],
  notification_refused: [
    "warn",
    "A notification is refused or left unanswered",
    "Answer notifications/initialized with an empty 202.",
    LIFECYCLE,
  ],
  redirect_downgrade: [
    "warn",
    "A redirect points from https to http",
    "Have the application trust its proxy's X-Forwarded-Proto.",
    "RFC 9110, 15.4",
  ],
  byte_order_mark: [
    "warn",
    "JSON starts with a byte order mark",
    "Send JSON with no byte order mark.",
    "RFC 8259, 8.1",
  ],
  session_lost: [
    "warn",
    "It forgets a session that it has just opened",
    "Share sessions between replicas, or run without sessions.",
    LEGACY_HTTP,
  ],
  null_cursor: [
    "warn",
    "nextCursor is null",
    "Leave nextCursor out of the last page: some clients reject null.",
    PAGING,
  ],
  repeated_page: ["warn", "The pages go round in a circle", "Leave nextCursor out of the last page.", PAGING],
  redirected: [
    "info",
    "The URL redirects",
    "List the final URL: some clients turn a redirected POST into a GET.",
    "RFC 9110, 15.4",
  ],
  unasked_compression: [
    "info",
    "A reply is compressed unasked",
    "Compress only as Accept-Encoding allows.",
    "RFC 9110, 12.5.3",
  ],
  stream_left_open: [
    "info",
    "A response stays open after its reply",
    "End the response after the reply.",
    HTTP,
  ],
  stream_resumed: [
    "info",
    "A stream had to be resumed",
    "None needed, though not every client resumes a stream.",
    LEGACY_HTTP,
  ],
  discover_failed: [
    "info",
    "server/discover crashes or hangs",
    "Answer an unknown method with error -32601.",
    "JSON-RPC 2.0, 5.1",
  ],
  session_not_closed: [
    "info",
    "DELETE gets no answer",
    "Answer DELETE promptly, with 405 if need be.",
    LEGACY_HTTP,
  ],
};

const WHY = {
  error: "It breaks a MUST. We read on, but a strict client stops here.",
  warn: "We put up with it, but some clients fail on it.",
  info: "We put up with it, as most clients do.",
};

/** One rule for each oddity that the probe puts up with. */
export const wireOddities: FindingRule<Seen>[] = Object.entries(ODDITIES).map(
  ([id, [level, title, fix, source]]) => ({
    id,
    level,
    title,
    why: WHY[level],
    fix,
    source: level === "error" ? `${source} (MUST)` : source,
    owasp: [],
    judge: ({ observation, state, reason }) =>
      failIf(
        observation.oddities.find((oddity) => oddity.id === id)?.detail ?? resultOddity(id, observation),
        state === "live" ? pass() : unknown(reason),
      ),
  }),
);
