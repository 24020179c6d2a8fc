import { createHash, generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  bundlePath,
  isSignedBy,
  leafHash,
  readBundle,
  readCheckpoint,
  readVerifierKey,
  signCheckpoint,
  TILE_PATH,
  tileNamed,
  tilePath,
  tileRoot,
  treeRoot,
  verifierKeyOf,
  writeBundle,
} from "../src/index.ts";

const sha = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();

/** RFC 6962's definition, word for word. */
function naiveRoot(entries) {
  if (entries.length === 0) return sha();
  if (entries.length === 1) return sha(Buffer.of(0), entries[0]);
  let split = 1;
  while (split * 2 < entries.length) split *= 2;
  return sha(Buffer.of(1), naiveRoot(entries.slice(0, split)), naiveRoot(entries.slice(split)));
}

function tilesOver(entries) {
  const levels = [entries.map(leafHash)];
  for (let row = levels[0]; row.length >= 256; levels.push(row)) {
    const below = row;
    row = Array.from({ length: below.length >> 8 }, (_, n) => tileRoot(below.slice(n * 256, n * 256 + 256)));
  }
  return async ({ level, index, width }) => levels[level].slice(index * 256, index * 256 + width);
}

test.each([
  { entries: [], root: "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855" },
  { entries: ["", "00", "10"], root: "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77" },
])("the root of $entries is the published one", async ({ entries, root }) => {
  const read = tilesOver(entries.map((hex) => Buffer.from(hex, "hex")));
  expect((await treeRoot(entries.length, read)).toString("hex")).toBe(root);
});

test("the root of any prefix is that of a naive tree", async () => {
  const entries = fc.array(fc.uint8Array({ maxLength: 4 }), { maxLength: 800, size: "max" });
  const agrees = fc.asyncProperty(entries, fc.nat(), async (arrays, cut) => {
    const all = arrays.map((bytes) => Buffer.from(bytes));
    const size = cut % (all.length + 1);
    expect(await treeRoot(size, tilesOver(all))).toEqual(naiveRoot(all.slice(0, size)));
    expect(readBundle(writeBundle(all))).toEqual(all);
  });
  await fc.assert(agrees, { seed: 6962, numRuns: 40 });
});

test("it agrees where a tile fills, and over three levels", async () => {
  const all = Array.from({ length: 65_536 + 257 }, (_, n) => Buffer.from(String(n)));
  const read = tilesOver(all);
  for (const size of [255, 256, 257, 512, all.length])
    expect(await treeRoot(size, read)).toEqual(naiveRoot(all.slice(0, size)));
});

test.each([
  ["tile/0/000", { level: 0, index: 0, width: 256 }],
  ["tile/1/x001/000.p/8", { level: 1, index: 1000, width: 8 }],
  ["tile/0/x001/x234/067", { level: 0, index: 1_234_067, width: 256 }],
  ["tile/entries/999.p/255", { level: 0, index: 999, width: 255 }],
  ["tile/0/x000/001", null],
  ["tile/0/000.p/256", null],
  ["tile/0/000.p/999", null],
])("%s names %j", (path, tile) => {
  expect(tileNamed(...TILE_PATH.exec(path).slice(1))).toEqual(tile);
  if (tile) expect([tilePath(tile), bundlePath(tile)]).toContain(path);
});

test("a checkpoint verifies under its key alone, beside the signature of a witness", () => {
  const [ours, theirs] = [1, 2].map(() => generateKeyPairSync("ed25519").privateKey);
  const checkpoint = { origin: "example.test/log", size: 3, root: sha().toString("base64") };
  const [note, forged] = [ours, theirs].map((key) => signCheckpoint(checkpoint, key));
  const text = verifierKeyOf(checkpoint.origin, ours);
  const key = readVerifierKey(`${text}\r\n`);
  expect(readCheckpoint(note)).toEqual(checkpoint);
  expect(isSignedBy(note + forged.split("\n\n")[1], key)).toBe(true);
  for (const bad of [forged, note.replace("\n3\n", "\n4\n"), note.split("\n\n")[0], `${note.slice(0, -9)}\n`])
    expect(isSignedBy(bad, key)).toBe(false);
  expect(readVerifierKey(text.replace("example", "other"))).toBeNull();
});
