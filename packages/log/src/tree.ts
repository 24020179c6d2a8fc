// The Merkle tree of RFC 6962, read through the tiles of C2SP's tlog-tiles.
import { createHash } from "node:crypto";

export const HASH_BYTES = 32;
/** A full tile's hashes. Each hash in the level above is the root of one such tile. */
export const TILE_WIDTH = 256;

export interface Tile {
  /** Level 0 holds the hashes of entries. */
  level: number;
  index: number;
  width: number;
}

export type ReadTile = (tile: Tile) => Promise<Buffer[]>;

function hashOf(...parts: Buffer[]): Buffer {
  return createHash("sha256").update(Buffer.concat(parts)).digest();
}

export function leafHash(entry: Buffer): Buffer {
  return hashOf(Buffer.of(0), entry);
}

function nodeHash(left: Buffer, right: Buffer): Buffer {
  return hashOf(Buffer.of(1), left, right);
}

/** The roots of the complete subtrees that a row of hashes falls into, the largest first. */
function subtreeRoots(hashes: Buffer[]): Buffer[] {
  const roots: Buffer[] = [];
  for (const [at, hash] of hashes.entries()) {
    // As in counting in binary, each carry joins two subtrees of one size.
    let root = hash;
    for (let carries = at; carries % 2 === 1; carries >>= 1) root = nodeHash(roots.pop() as Buffer, root);
    roots.push(root);
  }
  return roots;
}

function joined(roots: Buffer[]): Buffer {
  return roots.length === 0 ? hashOf() : roots.reduceRight((right, left) => nodeHash(left, right));
}

export function tileRoot(hashes: Buffer[]): Buffer {
  return joined(subtreeRoots(hashes));
}

/** How many hashes a level has in a tree of this size. */
export function hashesAt(level: number, size: number): number {
  return Math.floor(size / TILE_WIDTH ** level);
}

/** The tile at that place in a tree of this size. Only the last of a level can be partial. */
export function tileAt(level: number, index: number, size: number): Tile {
  return { level, index, width: Math.min(TILE_WIDTH, hashesAt(level, size) - index * TILE_WIDTH) };
}

/** Every tile of a tree, the lowest level first. */
export function* tilesOf(size: number): Generator<Tile> {
  for (let level = 0; hashesAt(level, size) > 0; level++) {
    for (let index = 0; index * TILE_WIDTH < hashesAt(level, size); index++) yield tileAt(level, index, size);
  }
}

/** The root of the first `size` entries. It reads the partial tile of each level, and no other. */
export async function treeRoot(size: number, read: ReadTile): Promise<Buffer> {
  const roots: Buffer[] = [];
  for (let level = 0; hashesAt(level, size) > 0; level++) {
    const last = tileAt(level, hashesAt(level + 1, size), size);
    if (last.width > 0) roots.unshift(...subtreeRoots(await read(last)));
  }
  return joined(roots);
}
