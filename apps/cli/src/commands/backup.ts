import { readFile } from "node:fs/promises";
import { clip, decodeText, messageOf, parseHost, UserError } from "@mcp-trust/core";
import { backup, restore, verifyBackup } from "@mcp-trust/store";
import type { Settings } from "../settings.ts";
import { stopSignal } from "../stop-signal.ts";
import { withDatabase } from "../wiring.ts";

export async function backUp(settings: Settings, file: string): Promise<void> {
  const signal = stopSignal();
  await withDatabase(settings, (db) => backup(db, file, signal));
  console.log(`Wrote ${file}.`);
}

/** One host or URL to a line. A line that cannot be read stops all: skipping it would bring a host back. */
async function readHostList(file: string): Promise<string[]> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UserError(`the opt-out list ${file} cannot be read: ${messageOf(error)}`);
  });
  return decodeText(bytes)
    .split(/\r\n|\r|\n/)
    .flatMap((line, at) => {
      const text = line.replace(/(?:^|\s)#.*/, "").trim();
      const host = text === "" ? [] : parseHost(text);
      if (host === null)
        throw new UserError(`${file}, line ${at + 1}: "${clip(text, 60)}" is not a host or URL`);
      return host;
    });
}

export async function restoreFrom(
  settings: Settings,
  file: string,
  options: { optouts?: string },
): Promise<void> {
  const optedOut = options.optouts ? await readHostList(options.optouts) : [];
  const verified = await verifyBackup(file);
  const signal = stopSignal();
  await withDatabase(settings, (db) => restore(db, verified, optedOut, signal));
  console.log(`Restored the index as it was at ${verified.createdAt}.`);
}
