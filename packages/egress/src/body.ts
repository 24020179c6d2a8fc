import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { EgressError, timedOut, toEgressError } from "./failure.ts";

export const DOCUMENT_CAP = 256 * 1024;

/** Bytes left to read, after decompression. Several bodies can draw on one budget. */
export class ByteBudget {
  readonly #limit: number;
  #used = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  spend(bytes: number): void {
    this.#used += bytes;
    if (this.#used > this.#limit) {
      throw new EgressError("cap", `the answer is over our limit of ${this.#limit / 1024} KiB`);
    }
  }
}

// Flushing as data comes lets a compressed event stream be read before it ends.
function decompressor(encoding: string): Transform {
  if (encoding === "br") return createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
  return createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
}

const READABLE_ENCODINGS = new Set(["gzip", "x-gzip", "deflate", "br"]);

/** The encoding to undo. Like browsers, it passes over labels such as `utf-8` that name none. */
export function compressionOf(header: string | null): string | null {
  const encoding = header?.trim().toLowerCase() ?? "";
  return READABLE_ENCODINGS.has(encoding) || /zstd|,/.test(encoding) ? encoding : null;
}

/** The decoded chunks of a body. A failure to read comes out as an EgressError. */
export async function* decodedChunks(
  body: Readable,
  encoding: string | null,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  if (encoding !== null && !READABLE_ENCODINGS.has(encoding)) {
    throw new EgressError("cap", `we cannot decode the content encoding "${encoding}"`);
  }
  try {
    yield* encoding === null ? body : pipeline(body, decompressor(encoding), () => {});
  } catch (error) {
    throw signal.aborted ? timedOut() : toEgressError(error);
  }
}
