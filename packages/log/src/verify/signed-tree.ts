import { LRUCache } from "lru-cache";
import type { Checkpoint } from "../checkpoint.ts";
import { type Entry, readEntry } from "../entry.ts";
import { bundlePath, readBundle, tilePath } from "../tiles.ts";
import { HASH_BYTES, leafHash, TILE_WIDTH, type Tile, tileAt, tileRoot, treeRoot } from "../tree.ts";
import type { FoundLog } from "./files.ts";
import { Mismatch } from "./mismatch.ts";

const KEPT_TILES = 200;

function notSigned(path: string): Mismatch {
  return new Mismatch("rewritten_history", `log/${path} is not what the checkpoint signs`);
}

/**
 * The tree under a checkpoint, read a tile at a time. The partial tiles are checked against the
 * signed root, each full tile against its hash in the level above, and entries against level 0.
 */
export class SignedTree {
  readonly size: number;
  readonly #log: FoundLog;
  readonly #partialTiles = new Map<number, Buffer[]>();
  readonly #checked = new LRUCache<string, Buffer[]>({ max: KEPT_TILES });

  private constructor(log: FoundLog, size: number) {
    this.#log = log;
    this.size = size;
  }

  static async open(log: FoundLog, { size, root }: Checkpoint): Promise<SignedTree> {
    const tree = new SignedTree(log, size);
    const computed = await treeRoot(size, async (tile) => {
      const hashes = await tree.#readHashes(tile);
      tree.#partialTiles.set(tile.level, hashes);
      return hashes;
    });
    if (computed.toString("base64") !== root)
      throw new Mismatch(
        "rewritten_history",
        "the log's tiles do not give the root that its checkpoint signs",
      );
    return tree;
  }

  async #read(path: string): Promise<Buffer> {
    const file = await this.#log.read(`log/${path}`);
    if (!file?.bytes) throw new Error(`log/${path} is missing`);
    return file.bytes;
  }

  async #readHashes(tile: Tile): Promise<Buffer[]> {
    const bytes = await this.#read(tilePath(tile));
    if (bytes.length !== tile.width * HASH_BYTES) throw notSigned(tilePath(tile));
    return Array.from({ length: tile.width }, (_, n) => bytes.subarray(n * HASH_BYTES, (n + 1) * HASH_BYTES));
  }

  async #hashes(level: number, index: number): Promise<Buffer[]> {
    const tile = tileAt(level, index, this.size);
    const known = tile.width < TILE_WIDTH ? this.#partialTiles.get(level) : this.#checked.get(tilePath(tile));
    if (known) return known;
    const hashes = await this.#readHashes(tile);
    const above = await this.#hashes(level + 1, Math.floor(index / TILE_WIDTH));
    if (!above[index % TILE_WIDTH]?.equals(tileRoot(hashes))) throw notSigned(tilePath(tile));
    this.#checked.set(tilePath(tile), hashes);
    return hashes;
  }

  async #entries(index: number): Promise<Buffer[]> {
    const path = bundlePath(tileAt(0, index, this.size));
    const known = this.#checked.get(path);
    if (known) return known;
    const entries = readBundle(await this.#read(path));
    const hashes = await this.#hashes(0, index);
    if (!Buffer.concat(entries.map(leafHash)).equals(Buffer.concat(hashes))) throw notSigned(path);
    this.#checked.set(path, entries);
    return entries;
  }

  async entryAt(position: number): Promise<Entry> {
    const entries = await this.#entries(Math.floor(position / TILE_WIDTH));
    return readEntry(entries[position % TILE_WIDTH] as Buffer);
  }

  /** The root that the log had at an earlier size, in base64. */
  async rootAt(size: number): Promise<string> {
    const read = async ({ level, index, width }: Tile) => (await this.#hashes(level, index)).slice(0, width);
    return (await treeRoot(size, read)).toString("base64");
  }
}
