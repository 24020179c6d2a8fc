// One gzip stream, made of pieces that are compressed apart, so that a piece can be copied from an earlier file.
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { pipeline } from "node:stream";
import { constants, crc32, createDeflateRaw } from "node:zlib";
import { PIECE_LENGTH } from "../site.ts";

/** Deflate, with no name or time, from an unknown system. */
const HEADER = Buffer.from("1f8b08000000000000ff", "hex");
const LAST_BLOCK = Buffer.from("0300", "hex");
const ZEROS = Buffer.alloc(64 * 1024);

/** Some lines of a file. They are the same whenever the stamp is. With no stamp, they are always made again. */
export interface Piece {
  stamp?: string;
  lines(): AsyncIterable<string>;
}

/** Where a piece lies in the file, and the number, length and CRC of its lines. */
type Placed = { start: number; bytes: number; rows: number; length: number; crc: number };

/** What is noted of a file, for the making of the next. */
export interface Layout {
  sha256: string;
  /** By stamp. */
  pieces: Record<string, Placed>;
}

/** Joins lines into buffers, since each costs a write. */
export async function* buffersOf(
  lines: AsyncIterable<string>,
  count: { rows: number },
  lineEnd = "\n",
  first = "",
): AsyncGenerator<Buffer> {
  let text = first;
  for await (const line of lines) {
    count.rows++;
    text += line + lineEnd;
    if (text.length < PIECE_LENGTH) continue;
    yield Buffer.from(text);
    text = "";
  }
  yield Buffer.from(text);
}

/** Fills in `placed` as it goes. The blocks end on a whole byte, and none is marked as the last. */
function deflated(piece: Piece, placed: Placed): AsyncIterable<Buffer> {
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const buffer of buffersOf(piece.lines(), placed)) {
      placed.length += buffer.length;
      if (buffer.length > 0) placed.crc = crc32(buffer, placed.crc);
      yield buffer;
    }
  }
  const deflate = createDeflateRaw({ chunkSize: 64 * 1024, finishFlush: constants.Z_SYNC_FLUSH });
  // An error in the lines destroys the stream, and so reaches whoever reads it.
  return pipeline(measured, deflate, () => {});
}

/** The CRC of two texts in a row. A CRC is linear, so zeros can stand in for the second. */
function crcOfBoth(first: number, { crc, length }: Placed): number {
  let carried = ~first >>> 0;
  for (let left = length; left > 0; left -= ZEROS.length) carried = crc32(ZEROS.subarray(0, left), carried);
  return (~carried ^ crc) >>> 0;
}

interface EarlierFile {
  file: string;
  note: Layout;
}

/** Somebody may have deleted or edited it. */
async function isIntact({ file, note }: EarlierFile): Promise<boolean> {
  if (!existsSync(file)) return false;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file, { highWaterMark: PIECE_LENGTH })) hash.update(chunk);
  return hash.digest("hex") === note.sha256;
}

/** Gives the file's bytes, and enters each piece and its rows in `made`. */
export async function* gzipOf(
  pieces: Piece[],
  made: Pick<Layout, "pieces"> & { rows: number },
  last?: EarlierFile,
): AsyncGenerator<Buffer> {
  const earlier = last && pieces.some(({ stamp }) => stamp) && (await isIntact(last)) ? last : undefined;
  let [start, length, crc] = [HEADER.length, 0, 0];
  yield HEADER;
  for (const piece of pieces) {
    const known = piece.stamp ? earlier?.note.pieces[piece.stamp] : undefined;
    const placed = { rows: 0, length: 0, crc: 0, ...known, start, bytes: 0 };
    const chunks: AsyncIterable<Buffer> =
      earlier && known
        ? createReadStream(earlier.file, { start: known.start, end: known.start + known.bytes - 1 })
        : deflated(piece, placed);
    for await (const chunk of chunks) {
      placed.bytes += chunk.length;
      yield chunk;
    }
    made.rows += placed.rows;
    if (piece.stamp) made.pieces[piece.stamp] = placed;
    [start, length, crc] = [start + placed.bytes, length + placed.length, crcOfBoth(crc, placed)];
  }
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc);
  trailer.writeUInt32LE(length % 2 ** 32, 4);
  yield Buffer.concat([LAST_BLOCK, trailer]);
}
