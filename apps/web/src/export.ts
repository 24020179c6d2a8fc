import { messageOf, UserError } from "@mcp-trust/core";
import { type Database, type Operation, readState } from "@mcp-trust/store";
import { ExportFolder } from "./export-folder.ts";
import { ROUTES } from "./routes.ts";

export interface Exported {
  written: number;
  removed: number;
}

/** Writes every route as files. */
export async function exportSite(
  db: Database,
  settings: Operation,
  root: string,
  signal?: AbortSignal,
): Promise<Exported> {
  try {
    for (;;) {
      const erasure = await readState(db, "erasure");
      const folder = new ExportFolder(root);
      const site = { db, settings, now: new Date() };
      for (const route of ROUTES) {
        for await (const [path, { body }] of route.files(site)) {
          signal?.throwIfAborted();
          await folder.write(path, body);
        }
      }
      const counts = folder.finish();
      // A host that opted out meanwhile may be in the files written first.
      if (erasure === (await readState(db, "erasure"))) return counts;
    }
  } catch (error) {
    if (!(error instanceof Error && "path" in error)) throw error;
    throw new UserError(`cannot export to ${root}: ${messageOf(error)}`);
  }
}
