import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import { DAY } from "@mcp-trust/core";
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export interface Certificate {
  cert: string;
  key: string;
}

/** A self-signed certificate of 90 days. With negative `daysLeft`, it has expired. */
export async function selfSigned(name: string, host: string, daysLeft: number): Promise<Certificate> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const endsAt = Date.now() + daysLeft * DAY;
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: `CN=${name}`,
    notBefore: new Date(endsAt - 90 * DAY),
    notAfter: new Date(endsAt),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [new SubjectAlternativeNameExtension([{ type: "dns", value: host }])],
  });
  return {
    cert: certificate.toString("pem"),
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
