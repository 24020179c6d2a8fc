import { messageOf, plural, UsageError, UserError } from "@mcp-trust/core";
import { findLog, indexFiles } from "@mcp-trust/log/verify";
import { backup, type Database, restore, verifyBackup, withCopy } from "@mcp-trust/store";
import { type Published, signedLog, signLog } from "@mcp-trust/store/log";
import { indexPlace } from "../../command-line/index-place.ts";
import type { Settings } from "../../command-line/settings.ts";
import { withDatabase } from "../../wiring/crawler.ts";
import { probeOptions } from "../../wiring/probe-options.ts";
import { logSettingsOf } from "../../wiring/signing.ts";
import { stopSignal } from "../../wiring/stop-signal.ts";
import { readListFile } from "../optout/list-file.ts";

export async function backUp(settings: Settings, file: string): Promise<void> {
  const signal = stopSignal();
  const write = (db: Database): Promise<void> => backup(db, file, signal);
  await withDatabase(settings, async (db) => {
    if (settings.databaseUrl || db.isOwner) return write(db);
    if (await withCopy(db, settings.dataDir, write, signal)) return;
    console.error(
      "The running index waits until this backup ends, since its database could not be copied first. " +
        `That needs free space in ${settings.dataDir}, and no other backup at the same time.`,
    );
    await write(db);
  });
  console.log(`Wrote ${file}.`);
}

interface RestoreFlags {
  optouts?: string;
  continue?: boolean;
  published?: string;
}

async function lastPublished(settings: Settings, flags: RestoreFlags): Promise<Published | undefined> {
  if (!flags.continue && flags.published) throw new UsageError("--published needs --continue");
  if (!flags.continue) return undefined;
  const place = flags.published ?? settings.publicUrl;
  if (!place)
    throw new UsageError(
      "--continue needs --published or --public-url, to tell whether the backup is the newest",
    );
  const files = indexFiles(indexPlace(place), probeOptions(settings));
  try {
    return { place, note: (await findLog(files))?.note ?? null };
  } catch (error) {
    throw new UserError(
      `the checkpoint at ${place} cannot be read, so nothing was restored: ${messageOf(error)}`,
    );
  } finally {
    files.close();
  }
}

export async function restoreFrom(settings: Settings, file: string, options: RestoreFlags): Promise<void> {
  const logSettings = logSettingsOf(settings);
  const optedOut = options.optouts ? await readListFile(options.optouts) : [];
  const continues = await lastPublished(settings, options);
  const verified = await verifyBackup(file);
  const signal = stopSignal();
  const log = await withDatabase(settings, async (db) => {
    await restore(db, verified, optedOut, { signal, continues, logSettings });
    await signLog(db, signal);
    return signedLog(db);
  });
  console.log(`Restored the index as it was at ${verified.createdAt}.`);
  if (continues) console.log(`Its log goes on as ${log?.origin}.`);
  else console.log(`It has a new log. Whoever verifies it must accept this key:\n${log?.verifierKey}`);
  // An empty list may be what a failed `optout list` left behind.
  if (options.optouts) console.log(`${options.optouts} held ${plural(optedOut.length, "opt-out")}.`);
}
