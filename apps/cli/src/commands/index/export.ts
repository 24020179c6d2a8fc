import { plural } from "@mcp-trust/core";
import { signLog } from "@mcp-trust/store/log";
import { exportSite } from "@mcp-trust/web";
import type { Settings } from "../../command-line/settings.ts";
import { currentOperation, withDatabase } from "../../wiring/crawler.ts";
import { stopSignal } from "../../wiring/stop-signal.ts";

export async function exportTo(
  settings: Settings,
  dir: string,
  { force, slim }: { force?: boolean; slim?: boolean },
): Promise<void> {
  const signal = stopSignal();
  const { exportUrl } = settings;
  const { written, unchanged, removed } = await withDatabase(settings, async (db) => {
    const operation = { ...(await currentOperation(db, settings)), exportUrl };
    if (operation.publicUrl && !exportUrl && new URL(operation.publicUrl).pathname !== "/")
      console.error(
        `Links in feeds take the folder to be at ${operation.publicUrl}/trust/. If it is elsewhere, give --export-url.`,
      );
    await signLog(db, signal);
    return exportSite(db, operation, dir, { signal, force, slim });
  });
  console.log(
    `Wrote ${plural(written, "file")} to ${dir}, left ${unchanged} unchanged, and removed ${plural(removed, "stale one")}.`,
  );
}
