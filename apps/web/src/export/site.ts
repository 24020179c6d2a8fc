import { readFileSync } from "node:fs";
import { messageOf, UserError, VERSION } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import { type Database, type Operation, readState } from "@mcp-trust/store";
import { fingerprint } from "@mcp-trust/store/site";
import { agesOf } from "../feeds/badge.ts";
import { noticesOf } from "../html/notices.ts";
import { remembering } from "../http/kept-reads.ts";
import { assetTexts } from "../pages/assets.ts";
import { ROUTES } from "../routes.ts";
import type { Earlier, Site } from "../site.ts";
import { type Exported, ExportFolder, lastExport } from "./folder.ts";
import { refuseToEmptyAnother, refuseToFork, whileLocked } from "./guards.ts";

/**
 * What any file may be made from, this program included. `erasure` is here so that after an
 * opt-out, a waiver or a restore no earlier file is taken on trust.
 */
async function commonStamp(site: Site, erasure: string | null): Promise<string> {
  const { db, settings, isSlim } = site;
  const program = [VERSION, readFileSync(new URL(import.meta.url), "utf8"), assetTexts()];
  const index = [await readState(db, "epoch"), erasure, (await readState(db, "clock"))?.setBack ?? null];
  return sha256(JSON.stringify([program, settings, isSlim, index]));
}

/** The rest of what the files are made from. While it stays the same, no route need be asked. */
async function indexStamp(site: Site): Promise<string> {
  const { db } = site;
  const index = [
    await readState(db, "checkpoint"),
    await readState(db, "waits"),
    await fingerprint(db.scans, agesOf(site)),
    await noticesOf(site),
  ];
  return sha256(JSON.stringify(index));
}

async function writeRoutes(site: Site, folder: ExportFolder, signal: AbortSignal): Promise<void> {
  for (const [number, route] of ROUTES.entries()) {
    const whole = (stamp: string): string => `${number} ${stamp}`;
    const earlier: Earlier = {
      keep: (stamp) => folder.keep(whole(stamp)),
      note: (name, note) => folder.note(name, note),
      noted: (name) => folder.noted(name),
      fileAt: (path) => folder.fileAt(path),
    };
    for await (const [path, { body }, stamp] of route.files?.(site, earlier) ?? []) {
      signal.throwIfAborted();
      await folder.write(path, body, stamp && whole(stamp));
    }
    signal.throwIfAborted();
  }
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
    const site = { db, settings, now: new Date(), isExport: true, isSlim, remember: remembering(() => 0) };
    const common = await commonStamp(site, erasure);
    const stamp = common + (await indexStamp(site));
    const last = await lastExport(root, common);
    if (last?.stamp === stamp) return { written, removed, unchanged: last.files };
    const folder = new ExportFolder(root, last);
    try {
      await writeRoutes(site, folder, signal);
    } catch (error) {
      folder.close();
      throw error;
    }
    const counts = await folder.finish(stamp);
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
