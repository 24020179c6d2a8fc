import { isIP, type Socket } from "node:net";
import { connect, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import { clip, type TlsFacts } from "@mcp-trust/core";
import { EgressError, timedOut, toEgressError } from "./failure.ts";

const PROBLEMS: Record<string, TlsFacts["problem"]> = {
  CERT_HAS_EXPIRED: "expired",
  CERT_NOT_YET_VALID: "not_yet_valid",
  ERR_TLS_CERT_ALTNAME_INVALID: "wrong_name",
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: "incomplete_chain",
};

let systemTrust: SecureContext | undefined;

function isoDate(text: string | undefined): string | null {
  const time = Date.parse(text ?? "");
  return Number.isNaN(time) ? null : new Date(time).toISOString();
}

function nameIn(distinguishedName: string | undefined): string {
  const part = (key: string): string | undefined =>
    new RegExp(`^${key}=(.*)$`, "m").exec(distinguishedName ?? "")?.[1];
  return clip([part("O"), part("CN")].filter(Boolean).join(", "), 200);
}

/** A company's own authority, or a proxy that opens TLS, is the usual cause of an untrusted certificate. */
export function trustAdvice(problem: TlsFacts["problem"] | undefined): string {
  const isUntrusted = problem === "untrusted" || problem === "incomplete_chain";
  return isUntrusted ? " To trust a private authority, name its PEM file in NODE_EXTRA_CA_CERTS." : "";
}

export function certificateError(problem: TlsFacts["problem"]): EgressError {
  const advice = trustAdvice(problem).replace(/^ To(.*)\.$/, "; to$1");
  return new EgressError("certificate", `the certificate is not valid (${problem})${advice}`);
}

export function tlsFacts(socket: TLSSocket): TlsFacts {
  const certificate = socket.getPeerX509Certificate();
  return {
    protocol: socket.getProtocol(),
    subject: nameIn(certificate?.subject),
    issuer: nameIn(certificate?.issuer),
    validFrom: isoDate(certificate?.validFrom),
    validTo: isoDate(certificate?.validTo),
    problem: socket.authorized ? null : (PROBLEMS[String(socket.authorizationError)] ?? "untrusted"),
  };
}

/**
 * Completes the handshake even for a bad certificate, so that it can be described; the caller
 * must check the facts before sending. No session is resumed: a resumed one shows no certificate.
 */
export function startTls(
  socket: Socket,
  host: string,
  protocol: string,
  signal: AbortSignal,
  trust?: SecureContext,
): Promise<TLSSocket> {
  systemTrust ??= createSecureContext();
  const name = host.replace(/^\[|\]$/g, "");
  return new Promise((resolve, reject) => {
    const secure = connect({
      socket,
      host: name,
      servername: isIP(name) ? undefined : name,
      secureContext: trust ?? systemTrust,
      ALPNProtocols: [protocol],
      rejectUnauthorized: false,
    });
    const onAbort = (): void => void secure.destroy(timedOut());
    signal.addEventListener("abort", onAbort);
    secure.once("secureConnect", () => {
      signal.removeEventListener("abort", onAbort);
      resolve(secure);
    });
    secure.on("error", (error) => {
      signal.removeEventListener("abort", onAbort);
      secure.destroy();
      reject(toEgressError(error));
    });
  });
}
