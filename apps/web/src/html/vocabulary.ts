import type { Transport } from "@mcp-trust/core";
import type { EventKind, Level, Severity, State } from "@mcp-trust/judge";

/** The CSS class that gives a colour. A gate is a choice, so it has one apart from faults. */
export type Tone = "good" | "gated" | "warn" | "bad" | "none";

interface Words {
  label: string;
  tone: Tone;
  meaning: string;
}

function words(label: string, tone: Tone, meaning: string): Words {
  return { label, tone, meaning };
}

export const STATE_WORDS: Record<State, Words> = {
  live: words("Live", "good", "The handshake worked and the tool list was read."),
  auth_required: words("Sign-in required", "gated", "It asks for credentials, which we never send."),
  payment_required: words("Payment required", "gated", "It asks for payment, which we never make."),
  broken: words("Broken", "bad", "It speaks JSON-RPC or MCP, but the handshake or the tool list fails."),
  not_mcp: words("Not MCP", "bad", "Something else answers, such as a web page or a 404."),
  unreachable: words(
    "Unreachable",
    "bad",
    "No DNS answer, a refused connection, a timeout or a server error.",
  ),
  tls_invalid: words("Invalid TLS", "bad", "The certificate is expired, untrusted or for another name."),
  unknown: words(
    "Not measured",
    "none",
    "A bot wall, a rate limit, a redirect elsewhere or a fault of ours.",
  ),
  not_probed: words("Not probed", "none", "A URL template, or an address that we do not connect to."),
  pending: words("Waiting", "none", "Not tried yet."),
};

export const SEVERITY_WORDS: Record<Severity, Words> = {
  review: words(
    "Review",
    "bad",
    "A new flag, a new capability such as deleting or paying, or a swapped destination.",
  ),
  breaking: words("Breaking", "warn", "A call that worked may now fail."),
  additive: words("Additive", "gated", "Something was added, and old calls still work."),
  wording: words("Wording", "none", "Only the text changed."),
  cosmetic: words("Cosmetic", "none", "Only counts, dates, spacing or order changed."),
};

export const KIND_WORDS: Record<EventKind, string> = {
  tools: "Tools",
  instructions: "Instructions",
  metadata: "Metadata",
  a2a: "Agent card",
  server_card: "Server Card",
  url: "URL",
  gating: "Access",
  authorization_server: "Authorization server",
  listing_status: "Listing",
  payment: "Payment",
  grade: "Grade",
  availability: "Availability",
};

export const TRANSPORT_WORDS: Record<Transport, string> = {
  streamable_http: "Streamable HTTP",
  sse: "HTTP+SSE",
};

export const LEVEL_WORDS: Record<Level, { label: string; tone: Tone }> = {
  error: { label: "Error", tone: "bad" },
  warn: { label: "Warning", tone: "warn" },
  info: { label: "Note", tone: "none" },
};
