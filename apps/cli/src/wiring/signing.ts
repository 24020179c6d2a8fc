import { createPrivateKey, type KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { decodeText, messageOf, pause, SECOND, UsageError } from "@mcp-trust/core";
import type { Database } from "@mcp-trust/store";
import { type LogSettings, signLog } from "@mcp-trust/store/log";
import type { Logger } from "pino";
import type { Settings } from "../command-line/settings.ts";

const SIGN_EVERY_MS = 10 * SECOND;

/** The error never repeats the setting, which may be the key itself. */
function privateKeyIn(setting: string): KeyObject {
  try {
    // A secret store may keep line breaks as `\n`.
    const pem = setting.includes("-----BEGIN")
      ? setting.replaceAll("\\n", "\n")
      : decodeText(readFileSync(setting));
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {}
  throw new UsageError(
    "log-key must be an Ed25519 private key in PEM with no passphrase, or the path of a readable file that holds one. " +
      "`openssl genpkey -algorithm ed25519` makes one",
  );
}

export function logSettingsOf({ publicUrl, logKey }: Settings): LogSettings {
  return { publicUrl, logKey: logKey === null ? null : privateKeyIn(logKey) };
}

/** Signs what the log has gained, every few seconds until the signal aborts. */
export async function keepSigning(db: Database, log: Logger, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await signLog(db, signal).catch((error: unknown) => {
      if (!signal.aborted) log.error(`no checkpoint could be signed: ${messageOf(error)}`);
    });
    await pause(SIGN_EVERY_MS, signal);
  }
}
