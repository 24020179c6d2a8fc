import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";

const HEAD_LENGTH = 100;

/** A file's first bytes, less the time of making, which a list gives there. */
function headOf(bytes: Buffer): string {
  return bytes.toString("latin1", 0, HEAD_LENGTH).replace(/"generatedAt":"[^"]*"/, "");
}

export function saysTheSame(one: Buffer, other: Buffer): boolean {
  return headOf(one) === headOf(other) && one.subarray(HEAD_LENGTH).equals(other.subarray(HEAD_LENGTH));
}

/** The same for two files that say the same. */
export async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256").update(
    headOf(await buffer(createReadStream(file, { end: HEAD_LENGTH }))),
  );
  for await (const chunk of createReadStream(file, { start: HEAD_LENGTH })) hash.update(chunk);
  return hash.digest("hex");
}
