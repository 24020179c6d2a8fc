import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import { createSecureContext, type SecureContext } from "node:tls";
import { DAY } from "@mcp-trust/core";
import {
  BasicConstraintsExtension,
  SubjectAlternativeNameExtension,
  X509CertificateGenerator,
} from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export interface Certificate {
  cert: string;
  key: string;
}

export interface Validity {
  daysLeft?: number;
  lifetimeDays?: number;
}

interface Signer {
  name: string;
  keys: webcrypto.CryptoKeyPair;
}

async function newSigner(name: string): Promise<Signer> {
  return {
    name: `CN=${name}`,
    keys: await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]),
  };
}

async function sign(
  subject: Signer,
  issuer: Signer,
  hosts: string[] | null,
  validity: Validity,
): Promise<string> {
  const { daysLeft = 80, lifetimeDays = 90 } = validity;
  const names = hosts?.map((value) => ({ type: "dns", value }) as const);
  const certificate = await X509CertificateGenerator.create({
    subject: subject.name,
    issuer: issuer.name,
    notBefore: new Date(Date.now() + (daysLeft - lifetimeDays) * DAY),
    notAfter: new Date(Date.now() + daysLeft * DAY),
    signingAlgorithm: ALGORITHM,
    publicKey: subject.keys.publicKey,
    signingKey: issuer.keys.privateKey,
    extensions: [
      names
        ? new SubjectAlternativeNameExtension(names)
        : new BasicConstraintsExtension(true, undefined, true),
    ],
  });
  return `${certificate.toString("pem")}\n`;
}

export interface Authority {
  pem: string;
  /** For a client that trusts this authority alone. */
  trust: SecureContext;
  /** `signedBy: "intermediate"` gives a leaf whose intermediate is left out of the chain. */
  issue(hosts: string[], options?: Validity & { signedBy?: "itself" | "intermediate" }): Promise<Certificate>;
}

/** A throwaway certificate authority. */
export async function createAuthority(): Promise<Authority> {
  const root = await newSigner("Throwaway authority");
  const pem = await sign(root, root, null, {});
  return {
    pem,
    trust: createSecureContext({ ca: pem }),
    async issue(hosts, { signedBy, ...validity } = {}) {
      const leaf = await newSigner(hosts[0] ?? "leaf");
      const issuer = signedBy === "itself" ? leaf : signedBy ? await newSigner("Intermediate") : root;
      const key = KeyObject.from(leaf.keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
      return { cert: await sign(leaf, issuer, hosts, validity), key };
    },
  };
}
