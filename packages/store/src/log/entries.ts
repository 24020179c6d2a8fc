import {
  type Entry,
  hashesAt,
  leafHash,
  TILE_WIDTH,
  type Tile,
  tileRoot,
  treeRoot,
  writeEntry,
} from "@mcp-trust/log";
import type { Queries } from "../db/database.ts";

export async function logSize(db: Queries): Promise<number> {
  const [row] = await db.prepared("select position from log_entries order by position desc limit 1");
  return row ? Number(row.position) + 1 : 0;
}

/** Only inside `Database.write`, whose lock leaves no gap and no doubt of the order. Gives the first's place. */
export async function appendEntries(tx: Queries, entries: Entry[]): Promise<number> {
  const first = await logSize(tx);
  await tx.prepared(
    "insert into log_entries select $1::bigint + n - 1, entry from unnest($2::bytea[]) with ordinality as given (entry, n)",
    [first, entries.map(writeEntry)],
  );
  return first;
}

const IN_TILE = `position >= $1::bigint * ${TILE_WIDTH} and position < $1::bigint * ${TILE_WIDTH} + $2::int`;

/** Fewer than the tile's width, if the log does not reach that far. */
export async function entriesUnder(db: Queries, { index, width }: Tile): Promise<Buffer[]> {
  const query = `select entry from log_entries where ${IN_TILE} order by position`;
  return (await db.prepared<{ entry: Buffer }>(query, [index, width])).map(({ entry }) => entry);
}

export async function hashesIn(db: Queries, tile: Tile): Promise<Buffer[]> {
  if (tile.level === 0) return (await entriesUnder(db, tile)).map(leafHash);
  const query = `select hash from log_hashes where level = $3 and ${IN_TILE} order by position`;
  const rows = await db.prepared<{ hash: Buffer }>(query, [tile.index, tile.width, tile.level]);
  return rows.map(({ hash }) => hash);
}

/** Stores the root of each tile that filled while the log grew from one size to another. */
export async function growTree(tx: Queries, from: number, to: number): Promise<void> {
  for (let level = 1; hashesAt(level, to) > 0; level++) {
    for (let index = hashesAt(level, from); index < hashesAt(level, to); index++) {
      const hash = tileRoot(await hashesIn(tx, { level: level - 1, index, width: TILE_WIDTH }));
      await tx.prepared("insert into log_hashes values ($1, $2, $3) on conflict do nothing", [
        level,
        index,
        hash,
      ]);
    }
  }
}

/** In base64. The tree must have been grown to that size. */
export async function rootAt(db: Queries, size: number): Promise<string> {
  return (await treeRoot(size, (tile) => hashesIn(db, tile))).toString("base64");
}
