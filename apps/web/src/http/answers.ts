import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { type Document, PIECE_LENGTH } from "../site.ts";

/** A document built whole, so that a failure half way gives an error and not a cut file. */
export interface Built {
  type: string;
  bytes: Buffer;
  etag: string;
  compressed?: Promise<Buffer>;
}

/** The tag leaves out the time of building, so that unchanged content keeps it. */
export async function build({ type, body }: Document, now: Date): Promise<Built> {
  const hash = createHash("sha256");
  const pieces: Buffer[] = [];
  for await (const piece of typeof body === "string" ? [body] : body) {
    const isHead = pieces.length === 0 && typeof piece === "string";
    hash.update(isHead ? piece.replace(`"generatedAt":"${now.toISOString()}"`, "") : piece);
    pieces.push(Buffer.from(piece));
  }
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

/** A response copies the bytes that it is given. From a stream of views, all readers share them. */
export function sharedBody(bytes: Buffer): ReadableStream<Uint8Array> {
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      controller.enqueue(bytes.subarray(at, at + PIECE_LENGTH));
      at += PIECE_LENGTH;
      if (at >= bytes.length) controller.close();
    },
  });
}
