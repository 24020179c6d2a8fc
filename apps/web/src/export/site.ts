import { readFileSync } from "node:fs";
import { messageOf, UserError, VERSION } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import { type Database, GRADE_LIFETIME_MS, type Operation, readState } from "@mcp-trust/store";
import { fingerprint } from "@mcp-trust/store/site";
import { FRESH_MS } from "../feeds/badge.ts";
import { noticesOf } from "../html/notices.ts";
import { remembering } from "../http/caches.ts";
import { assetTexts } from "../pages/assets.ts";
import { ROUTES } from "../routes.ts";
import type { Site } from "../site.ts";
import { type Exported, ExportFolder, filesStamped } from "./folder.ts";
import { refuseToEmptyAnother, refuseToFork, whileLocked } from "./guards.ts";

/** All that the files are made from, this program included. While it stays the same, so do they. */
async function stampOf(site: Site, erasure: string | null): Promise<string> {
  const { db, now, settings } = site;
  const cutoffs = [FRESH_MS, GRADE_LIFETIME_MS].map((age) => new Date(now.getTime() - age));
  const program = [VERSION, readFileSync(new URL(import.meta.url), "utf8"), assetTexts()];
  const index = [
    await readState(db, "epoch"),
    erasure,
    await readState(db, "checkpoint"),
    await fingerprint(db, cutoffs),
    await noticesOf(site),
  ];
  return sha256(JSON.stringify([program, settings, site.isSlim, index]));
}

async function writeSite(
  db: Database,
  settings: Operation,
  root: string,
  signal: AbortSignal,
  isSlim: boolean,
): Promise<Exported> {
  for (let [written, removed] = [0, 0]; ; ) {
    const erasure = await readState(db, "erasure");
    const site = { db, settings, now: new Date(), isExport: true, isSlim, remember: remembering() };
    const stamp = await stampOf(site, erasure);
    const unchanged = filesStamped(root, stamp);
    if (unchanged > 0) return { written, removed, unchanged };
    const folder = new ExportFolder(root);
    for (const route of ROUTES) {
      for await (const [path, { body }] of route.files?.(site) ?? []) {
        signal.throwIfAborted();
        await folder.write(path, body);
      }
    }
    signal.throwIfAborted();
    const counts = folder.finish(stamp);
    [written, removed] = [written + counts.written, removed + counts.removed];
    // A host that opted out meanwhile may be in the files written first.
    if (erasure === (await readState(db, "erasure"))) return { ...counts, written, removed };
  }
}

export interface ExportOptions {
  signal?: AbortSignal;
  /** Lets an empty index replace the export of another. */
  force?: boolean;
  /** Writes at most three files for each endpoint. */
  slim?: boolean;
}

/** Writes every route as files. */
export async function exportSite(
  db: Database,
  settings: Operation,
  root: string,
  { signal, force, slim = false }: ExportOptions = {},
): Promise<Exported> {
  try {
    return await whileLocked(root, signal, async (whileOurs) => {
      if (!force) await refuseToEmptyAnother(db, root);
      await refuseToFork(db, root);
      return writeSite(db, settings, root, whileOurs, slim);
    });
  } catch (error) {
    if (!(error instanceof Error && "path" in error)) throw error;
    throw new UserError(`cannot export to ${root}: ${messageOf(error)}`);
  }
}
