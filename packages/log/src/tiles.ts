// The paths and bytes of tiles, as C2SP's tlog-tiles has them.
import { TILE_WIDTH, type Tile } from "./tree.ts";

/** Captures the level or `entries`, the index, and the width of a partial tile. */
export const TILE_PATH = /tile\/(entries|[0-5])\/((?:x\d{3}\/){0,3}\d{3})(?:\.p\/([1-9]\d{0,2}))?/;

function pathIn(folder: string | number, { index, width }: Tile): string {
  const digits = String(index);
  const groups = digits.padStart(Math.ceil(digits.length / 3) * 3, "0").replace(/\d{3}(?!$)/g, "x$&/");
  return `tile/${folder}/${groups}${width < TILE_WIDTH ? `.p/${width}` : ""}`;
}

export function tilePath(tile: Tile): string {
  return pathIn(tile.level, tile);
}

/** Where the entries under a tile of level 0 are. */
export function bundlePath(tile: Tile): string {
  return pathIn("entries", tile);
}

/** The tile that the captures of `TILE_PATH` name. Null unless they spell it the one right way. */
export function tileNamed(folder: string, index: string, width: string | undefined): Tile | null {
  const level = folder === "entries" ? 0 : Number(folder);
  const tile = { level, index: Number(index.replace(/\D/g, "")), width: Number(width ?? TILE_WIDTH) };
  return pathIn(folder, tile) === `tile/${folder}/${index}${width ? `.p/${width}` : ""}` ? tile : null;
}

/** Each entry follows its length, in two bytes. */
export function writeBundle(entries: Buffer[]): Buffer {
  return Buffer.concat(entries.flatMap((entry) => [Buffer.of(entry.length >> 8, entry.length & 255), entry]));
}

export function readBundle(bytes: Buffer): Buffer[] {
  const entries: Buffer[] = [];
  for (let at = 0; at + 2 <= bytes.length; at += 2 + bytes.readUInt16BE(at))
    entries.push(bytes.subarray(at + 2, at + 2 + bytes.readUInt16BE(at)));
  return entries;
}
