import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Document } from "../site.ts";

/** A document built whole, so that a failure half way gives an error and not a cut file. */
export interface Built {
  type: string;
  bytes: Buffer;
  etag: string;
  compressed?: Promise<Buffer>;
}

const PIECE_LENGTH = 256 * 1024;

/** The tag leaves out the time of building, so that unchanged content keeps it. */
export async function build({ type, body }: Document, now: Date): Promise<Built> {
  const hash = createHash("sha256");
  const pieces: Buffer[] = [];
  let pending = "";
  const flush = (): void => {
    hash.update(pieces.length === 0 ? pending.replace(`"generatedAt":"${now.toISOString()}"`, "") : pending);
    pieces.push(Buffer.from(pending));
    pending = "";
  };
  for await (const text of typeof body === "string" ? [body] : body) {
    pending += text;
    if (pending.length >= PIECE_LENGTH) flush();
  }
  flush();
  return { type, bytes: Buffer.concat(pieces), etag: `W/"${hash.digest("base64url").slice(0, 27)}"` };
}

export function holdsTag(ifNoneMatch: string | undefined, etag: string): boolean {
  const bare = (tag: string): string => tag.trim().replace(/^W\//, "");
  return ifNoneMatch?.split(",").some((tag) => bare(tag) === bare(etag) || bare(tag) === "*") ?? false;
}

/** Compressed once for all who ask, and off the thread that times probes. */
export function gzipped(built: Built): Promise<Buffer> {
  built.compressed ??= promisify(gzip)(built.bytes, { chunkSize: PIECE_LENGTH });
  return built.compressed;
}
