// A checkpoint is a signed note, as C2SP's tlog-checkpoint and signed-note have them.
import { createHash, createPublicKey, type KeyObject, sign, verify } from "node:crypto";

const ED25519 = Buffer.of(1);
const KEY_ID_BYTES = 4;

export interface Checkpoint {
  /** The name of the log, and of its key. */
  origin: string;
  size: number;
  /** In base64. */
  root: string;
}

function keyId(name: string, typedKey: Buffer): Buffer {
  return createHash("sha256").update(`${name}\n`).update(typedKey).digest().subarray(0, KEY_ID_BYTES);
}

function typedKeyOf(privateKey: KeyObject): Buffer {
  const { x = "" } = createPublicKey(privateKey).export({ format: "jwk" });
  return Buffer.concat([ED25519, Buffer.from(x, "base64url")]);
}

/** The public half of a key, as one line. */
export function verifierKeyOf(name: string, privateKey: KeyObject): string {
  const typed = typedKeyOf(privateKey);
  return `${name}+${keyId(name, typed).toString("hex")}+${typed.toString("base64")}`;
}

export interface VerifierKey {
  text: string;
  name: string;
  id: Buffer;
  publicKey: KeyObject;
}

/** Null unless it is an Ed25519 verifier key. Its name must be plain, since people paste it into a shell. */
export function readVerifierKey(written: string): VerifierKey | null {
  const [text, name = "", hex, base64 = ""] =
    /^(\w[\w./-]{0,499})\+([\da-f]{8})\+([A-Za-z\d+/]{44})$/.exec(written.trim()) ?? [];
  const typed = Buffer.from(base64, "base64");
  const id = keyId(name, typed);
  if (!text || typed[0] !== ED25519[0] || id.toString("hex") !== hex) return null;
  const jwk = { kty: "OKP", crv: "Ed25519", x: typed.subarray(1).toString("base64url") };
  return { text, name, id, publicKey: createPublicKey({ key: jwk, format: "jwk" }) };
}

export function signCheckpoint({ origin, size, root }: Checkpoint, privateKey: KeyObject): string {
  const text = `${origin}\n${size}\n${root}\n`;
  const signature = [keyId(origin, typedKeyOf(privateKey)), sign(null, Buffer.from(text), privateKey)];
  return `${text}\n— ${origin} ${Buffer.concat(signature).toString("base64")}\n`;
}

/** What a note says, whoever signed it. Null when it is no checkpoint. */
export function readCheckpoint(note: string): Checkpoint | null {
  const [, origin, size, root] = /^(.{1,500})\n(0|[1-9]\d{0,14})\n([A-Za-z\d+/]{43}=)\n/.exec(note) ?? [];
  return origin && root ? { origin, size: Number(size), root } : null;
}

/** Signatures by other keys, such as those of witnesses, are ignored. */
export function isSignedBy(note: string, { name, id, publicKey }: VerifierKey): boolean {
  const end = note.lastIndexOf("\n\n") + 1;
  const text = Buffer.from(note.slice(0, end));
  const signatures = [...note.slice(end).matchAll(/^— (\S+) (\S+)\n/gm)]
    .filter(([, signer]) => signer === name)
    .map(([, , base64 = ""]) => Buffer.from(base64, "base64"))
    .filter((bytes) => id.equals(bytes.subarray(0, KEY_ID_BYTES)));
  return (
    signatures.length > 0 &&
    signatures.every((bytes) => verify(null, text, publicKey, bytes.subarray(KEY_ID_BYTES)))
  );
}
