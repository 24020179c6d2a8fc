import { pause, SECOND } from "@mcp-trust/core";
import type { Database } from "@mcp-trust/store";
import {
  beginSnapshot,
  finishSnapshot,
  SnapshotGone,
  saveSnapshotFile,
  storedSnapshot,
} from "@mcp-trust/store/snapshot";
import { NotReady, type Site } from "../site.ts";
import { beginManifest, contentOf, DATA_FILES, type Manifest } from "./files.ts";

export interface Snapshot {
  id: string;
  manifest: Manifest;
}

/** Less than proxies and clients wait for an answer. */
const PATIENCE_MS = 25 * SECOND;

/** Requests that come together wait for one build. */
const builds = new WeakMap<Database, Promise<void>>();

async function build(site: Site): Promise<void> {
  const { db } = site;
  const id = await beginSnapshot(db);
  const manifest = await beginManifest(site);
  try {
    for (const file of DATA_FILES) await saveSnapshotFile(db, id, file.name, contentOf(file, site, manifest));
    await finishSnapshot(db, { id, manifest: JSON.stringify(manifest) });
  } catch (error) {
    if (!(error instanceof SnapshotGone)) throw error;
  }
}

/** The build goes on when the wait is over. */
async function waitFor(building: Promise<void>, ms: number): Promise<void> {
  const timer = new AbortController();
  const isDone = await Promise.race([building.then(() => true), pause(ms, timer.signal)]).finally(() =>
    timer.abort(),
  );
  if (!isDone) throw new NotReady("today's snapshot is being made: ask again shortly");
}

/** The snapshot of this UTC day. The first request for it makes it, as does the first after an erasure. */
export async function todaysSnapshot(site: Site, patienceMs = PATIENCE_MS): Promise<Snapshot> {
  const { db } = site;
  const isCurrent = ({ generatedAt }: Manifest): boolean =>
    [site.now, new Date()].some((time) => generatedAt.startsWith(time.toISOString().slice(0, 10)));
  for (;;) {
    const stored = await storedSnapshot(db);
    const manifest: Manifest | undefined = stored && JSON.parse(stored.manifest);
    if (stored && manifest && isCurrent(manifest)) return { id: stored.id, manifest };
    const building = builds.get(db) ?? build({ ...site, now: new Date() }).finally(() => builds.delete(db));
    builds.set(db, building);
    await waitFor(building, patienceMs);
  }
}
