import { createHash } from "node:crypto";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { createGunzip, createGzip, gzip } from "node:zlib";
import { type Document, PIECE_LENGTH } from "../site.ts";
import { type ScratchFile, writeScratchFile } from "./scratch-files.ts";

/** Just over the longest page of a feed, so that only a list of the whole index needs a file. */
export const MOST_IN_MEMORY = 32 * 1024 * 1024;

export interface InMemory {
  type: string;
  etag: string;
  bytes: Buffer;
  compressed?: Promise<Buffer>;
}

export interface OnDisk {
  type: string;
  etag: string;
  /** Before compression. */
  length: number;
  compressed: ScratchFile;
}

/** A document built whole, so that a failure half way gives an error and not a cut file. */
export type Built = InMemory | OnDisk;

/** The tag leaves out the time of building, so that unchanged content keeps it. */
export async function build({ type, body }: Document, now: Date): Promise<Built> {
  const hash = createHash("sha256");
  const tag = (): string => `W/"${hash.digest("base64url").slice(0, 27)}"`;
  let length = 0;
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const piece of typeof body === "string" ? [body] : body) {
      const bytes = Buffer.from(piece);
      const isHead = length === 0 && typeof piece === "string";
      hash.update(isHead ? piece.replace(`"generatedAt":"${now.toISOString()}"`, "") : bytes);
      length += bytes.length;
      yield bytes;
    }
  }
  const [pieces, first] = [measured(), [] as Buffer[]];
  // A text is in memory already, however long.
  while (length <= MOST_IN_MEMORY || typeof body === "string") {
    const { done, value } = await pieces.next();
    if (done) return { type, etag: tag(), bytes: Buffer.concat(first) };
    first.push(value);
  }
  async function* whole(): AsyncGenerator<Buffer> {
    for (let piece = first.shift(); piece; piece = first.shift()) yield piece;
    yield* pieces;
  }
  // An error in the pieces destroys the gzip stream, and so reaches its reader.
  const compressed = await writeScratchFile(
    pipeline(whole, createGzip({ chunkSize: PIECE_LENGTH }), () => {}),
  );
  return { type, etag: tag(), length, compressed };
}

/** Few clients refuse gzip, and the plain text would take many times the room on disk. */
export async function* unzipped({ compressed }: OnDisk): AsyncGenerator<Buffer> {
  yield* pipeline(compressed.read, createGunzip({ chunkSize: PIECE_LENGTH / 2 }), () => {});
}

export function holdsTag(ifNoneMatch: string | undefined, etag: string): boolean {
  const bare = (tag: string): string => tag.trim().replace(/^W\//, "");
  return ifNoneMatch?.split(",").some((tag) => bare(tag) === bare(etag) || bare(tag) === "*") ?? false;
}

/** Compressed once for all who ask, and off the thread that times probes. */
export function gzipped(built: InMemory): Promise<Buffer> {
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
