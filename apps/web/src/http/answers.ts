import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { MINUTE } from "@mcp-trust/core";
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

/** An answer this large is kept for a minute. Smaller ones are always fresh. */
const COSTLY_BYTES = 512 * 1024;
const KEPT_BYTES = 128 * 1024 * 1024;

interface Entry {
  answer: Promise<Built | null>;
  /** Infinity while it is being built. */
  expiresAt: number;
  bytes: number;
}

/** Requests that come together share one build, and costly answers are kept for a minute. */
export class AnswerCache {
  readonly #entries = new Map<string, Entry>();
  #erasure: string | null = null;

  /** A new `erasure` empties it: what was deleted must not be served again. */
  get(key: string, erasure: string | null, make: () => Promise<Built | null>): Promise<Built | null> {
    if (erasure !== this.#erasure) this.#entries.clear();
    this.#erasure = erasure;
    const known = this.#entries.get(key);
    if (known && known.expiresAt > Date.now()) return known.answer;

    const entry: Entry = { answer: make(), expiresAt: Infinity, bytes: 0 };
    const settle = (built: Built | null): void => {
      entry.expiresAt = built && built.bytes.length >= COSTLY_BYTES ? Date.now() + MINUTE : 0;
      entry.bytes = built?.bytes.length ?? 0;
      this.#evict();
    };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    entry.answer.then(settle, () => settle(null));
    return entry.answer;
  }

  #evict(): void {
    let kept = 0;
    for (const [key, entry] of [...this.#entries].reverse()) {
      if (entry.expiresAt > Date.now() && kept + entry.bytes <= KEPT_BYTES) kept += entry.bytes;
      else this.#entries.delete(key);
    }
  }
}
