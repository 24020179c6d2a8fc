import { clip, codeOf, type Fault, type FaultKind, messageOf } from "@mcp-trust/core";

/** A request that got no readable answer. */
export class EgressError extends Error {
  readonly kind: FaultKind;

  constructor(kind: FaultKind, detail: string) {
    super(clip(detail, 300));
    this.kind = kind;
  }

  get fault(): Fault {
    return { type: "fault", kind: this.kind, detail: this.message };
  }
}

const OUR_MACHINE = new Set(["EMFILE", "ENFILE", "ENOBUFS", "ENOMEM", "EADDRINUSE", "ENETDOWN"]);
const CLOSED_EARLY = "the connection was closed before the answer was whole";
const PLAIN_WORDS: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: CLOSED_EARLY,
  UND_ERR_SOCKET: CLOSED_EARLY,
  UND_ERR_INFO: CLOSED_EARLY,
  UND_ERR_DESTROYED: CLOSED_EARLY,
  ERR_HTTP2_STREAM_ERROR: "the HTTP/2 stream was reset",
  ERR_HTTP2_SESSION_ERROR: "the HTTP/2 connection was ended with an error",
  EPIPE: "the connection was reset",
  EHOSTUNREACH: "there is no route to the host",
  ENETUNREACH: "there is no route to the host",
};

export const OLD_TLS = "it offers no TLS from version 1.2 on";
export const NO_COMMON_PROTOCOL = "it offers neither HTTP/1.1 nor HTTP/2";

export function closedEarly(): EgressError {
  return new EgressError("connection", CLOSED_EARLY);
}

export function timedOut(): EgressError {
  return new EgressError("timeout", "no answer in time");
}

export function toEgressError(error: unknown): EgressError {
  if (error instanceof EgressError) return error;
  const code = codeOf(error);
  if (OUR_MACHINE.has(code)) return new EgressError("ours", `our machine failed (${code})`);
  if (code === "UND_ERR_INVALID_ARG") {
    return new EgressError("ours", `we could not form the request (${messageOf(error)})`);
  }
  if (code === "UND_ERR_HEADERS_OVERFLOW") return new EgressError("cap", "the headers are too large");
  if (code.startsWith("Z_") || code.startsWith("ERR__ERROR_")) {
    return new EgressError("not_http", "the body is not compressed as its header says");
  }
  if (code.endsWith("ALERT_NO_APPLICATION_PROTOCOL"))
    return new EgressError("connection", NO_COMMON_PROTOCOL);
  if (/^ERR_SSL_.*(?:ALERT_PROTOCOL_VERSION|UNSUPPORTED_PROTOCOL)$/.test(code)) {
    return new EgressError("connection", OLD_TLS);
  }
  if (code.startsWith("ERR_SSL_") || code === "EPROTO") {
    return new EgressError("connection", `the TLS handshake failed (${code})`);
  }
  return new EgressError("connection", PLAIN_WORDS[code] ?? messageOf(error));
}
