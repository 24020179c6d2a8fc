import { and, eq, isNotNull, ne, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { snapshotChunks, snapshots } from "./schema.ts";

/** An opt-out or a newer snapshot deleted this one while it was being written or read. */
export class SnapshotGone extends Error {}

export interface StoredSnapshot {
  id: string;
  manifest: string;
}

export async function storedSnapshot({ orm }: Queries): Promise<StoredSnapshot | undefined> {
  const columns = { id: snapshots.id, manifest: sql<string>`manifest` };
  return (await orm.select(columns).from(snapshots).where(isNotNull(snapshots.manifest)))[0];
}

/** Comes before any row is read for it, so that each erasure from then on deletes it. */
export async function beginSnapshot(db: Database): Promise<string> {
  const id = crypto.randomUUID();
  await db.write(({ orm }) => orm.insert(snapshots).values({ id }));
  return id;
}

export async function saveSnapshotFile(
  db: Database,
  snapshotId: string,
  file: string,
  chunks: AsyncIterable<Buffer>,
): Promise<void> {
  let position = 0;
  for await (const bytes of chunks) {
    const { rowCount } = await db.write(({ orm }) =>
      orm.execute(sql`
        insert into snapshot_chunks (snapshot_id, file, position, bytes)
        select id, ${file}, ${position++}, ${bytes} from snapshots where id = ${snapshotId}`),
    );
    if (rowCount === 0) throw new SnapshotGone();
  }
}

/** Makes it the only snapshot. What a killed process left half written goes too. */
export function finishSnapshot(db: Database, { id, manifest }: StoredSnapshot): Promise<void> {
  return db.write(async ({ orm }) => {
    const { rowCount } = await orm.update(snapshots).set({ manifest }).where(eq(snapshots.id, id));
    if (rowCount === 0) throw new SnapshotGone();
    await orm.delete(snapshots).where(ne(snapshots.id, id));
  });
}

/** One query for each chunk, so that a slow reader holds no connection. */
export async function* readSnapshotFile(
  { orm }: Queries,
  snapshotId: string,
  file: string,
  size: number,
): AsyncGenerator<Buffer> {
  const ofFile = and(eq(snapshotChunks.snapshotId, snapshotId), eq(snapshotChunks.file, file));
  for (let [position, read] = [0, 0]; read < size; position++) {
    const [chunk] = await orm
      .select({ bytes: snapshotChunks.bytes })
      .from(snapshotChunks)
      .where(and(ofFile, eq(snapshotChunks.position, position)));
    if (!chunk) throw new SnapshotGone("the snapshot was replaced during a download");
    read += chunk.bytes.length;
    yield chunk.bytes;
  }
}
