import { plural } from "@mcp-trust/core";
import { backup, restore, verifyBackup } from "@mcp-trust/store";
import type { Settings } from "../../command-line/settings.ts";
import { withDatabase } from "../../wiring/crawler.ts";
import { stopSignal } from "../../wiring/stop-signal.ts";
import { readListFile } from "../optout/list-file.ts";

export async function backUp(settings: Settings, file: string): Promise<void> {
  const signal = stopSignal();
  await withDatabase(settings, (db) => backup(db, file, signal));
  console.log(`Wrote ${file}.`);
}

export async function restoreFrom(
  settings: Settings,
  file: string,
  options: { optouts?: string },
): Promise<void> {
  const optedOut = options.optouts ? await readListFile(options.optouts) : [];
  const verified = await verifyBackup(file);
  const signal = stopSignal();
  await withDatabase(settings, (db) => restore(db, verified, optedOut, signal));
  console.log(`Restored the index as it was at ${verified.createdAt}.`);
  // An empty list may be what a failed `optout list` left behind.
  if (options.optouts) console.log(`${options.optouts} held ${plural(optedOut.length, "opt-out")}.`);
}
