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
const PLAIN_WORDS: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was closed before the answer was whole",
  EPIPE: "the connection was reset",
  EHOSTUNREACH: "there is no route to the host",
  ENETUNREACH: "there is no route to the host",
};

export const OLD_TLS = "it offers no TLS from version 1.2 on";

export function timedOut(): EgressError {
  return new EgressError("timeout", "no answer in time");
}

export function toEgressError(error: unknown): EgressError {
  if (error instanceof EgressError) return error;
  const code = codeOf(error);
  if (OUR_MACHINE.has(code)) return new EgressError("ours", `our machine failed (${code})`);
  if (code === "HPE_HEADER_OVERFLOW") return new EgressError("cap", "the headers are too large");
  if (code.startsWith("Z_") || code.startsWith("ERR__ERROR_")) {
    return new EgressError("not_http", "the body is not compressed as its header says");
  }
  if (code.startsWith("HPE_")) {
    return new EgressError("not_http", "the answer is not valid HTTP");
  }
  if (/^ERR_SSL_.*(?:ALERT_PROTOCOL_VERSION|UNSUPPORTED_PROTOCOL)$/.test(code)) {
    return new EgressError("connection", OLD_TLS);
  }
  if (code.startsWith("ERR_SSL_") || code === "EPROTO") {
    return new EgressError("connection", `the TLS handshake failed (${code})`);
  }
  return new EgressError("connection", PLAIN_WORDS[code] ?? messageOf(error));
}
