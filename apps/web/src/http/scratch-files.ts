import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MINUTE, messageOf } from "@mcp-trust/core";
import { LRUCache } from "lru-cache";

const READ_BYTES = 64 * 1024;

/** The temporary folder is missing, read-only or full. */
export class NoScratchSpace extends Error {}

export interface ScratchFile {
  bytes: number;
  /** From its start, for any number of readers at once. */
  read(): AsyncGenerator<Buffer>;
}

/**
 * A file is closed once it has gone unread for longer than an answer is cached or a reader may stall.
 * Slow readers could keep one of each minute open, so their number is limited too.
 */
const openFiles = new LRUCache<string, FileHandle>({
  max: 6,
  ttl: 2 * MINUTE,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  dispose: (file) => void file.close().catch(() => {}),
});

function noSpace(error: unknown): never {
  throw new NoScratchSpace(
    `cannot keep a large answer in ${tmpdir()}: ${messageOf(error)}. Set TMPDIR to a writable folder with room`,
  );
}

async function* readFile(path: string, bytes: number): AsyncGenerator<Buffer> {
  for (let position = 0; position < bytes; ) {
    const file = openFiles.get(path);
    const read = await file?.read({ buffer: Buffer.allocUnsafe(READ_BYTES), position });
    if (!read?.bytesRead) throw new Error("a large answer was dropped before its reader had finished");
    position += read.bytesRead;
    yield read.buffer.subarray(0, read.bytesRead);
  }
}

/** The file loses its name before its first byte, so that nothing is left of it however the process ends. */
export async function writeScratchFile(chunks: AsyncIterable<Buffer>): Promise<ScratchFile> {
  const path = join(tmpdir(), `mcp-trust-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600).catch(noSpace);
  let bytes = 0;
  try {
    await unlink(path).catch(noSpace);
    for await (const chunk of chunks) {
      await file.appendFile(chunk).catch(noSpace);
      bytes += chunk.length;
    }
  } catch (error) {
    await file.close();
    throw error;
  }
  openFiles.set(path, file);
  return { bytes, read: () => readFile(path, bytes) };
}
