import { createPrivateKey, generateKeyPairSync, type KeyObject, randomBytes } from "node:crypto";
import { UserError } from "@mcp-trust/core";
import { type Checkpoint, readCheckpoint, signCheckpoint, verifierKeyOf } from "@mcp-trust/log";
import type { Database, Queries } from "../db/database.ts";
import { clearState, readState, writeState } from "../db/state.ts";
import { databaseNow } from "../schedule/schedule.ts";
import { growTree, logSize, rootAt } from "./entries.ts";
import { logHashes } from "./schema.ts";
import { sealLateEvents } from "./seal-events.ts";
import { sealLateSights } from "./sights.ts";

/** What a new log is made from. */
export interface LogSettings {
  publicUrl: string | null;
  /** Without it, a key is made. */
  logKey: KeyObject | null;
}

export interface SignedLog extends Checkpoint {
  /** The checkpoint with its signature. */
  note: string;
  verifierKey: string;
}

/** Null until the first checkpoint. */
export async function signedLog(db: Queries): Promise<SignedLog | null> {
  const signed = await readState(db, "checkpoint");
  const checkpoint = signed && readCheckpoint(signed.note);
  return checkpoint && { ...checkpoint, ...signed };
}

function pemOf(key: KeyObject): string {
  return key.export({ type: "pkcs8", format: "pem" }).toString();
}

/** Gives the index a log, unless it has one. The origin is random, so that no two histories share it. */
export async function startLog(tx: Queries, { publicUrl, logKey }: LogSettings): Promise<void> {
  const signer = await readState(tx, "logSigner");
  if (!signer) {
    const site = publicUrl ? new URL(publicUrl).hostname.replace(/^\W|[^\w.-]/g, "_") : "mcp-trust";
    const privateKey = pemOf(logKey ?? generateKeyPairSync("ed25519").privateKey);
    return writeState(tx, "logSigner", {
      origin: `${site}/log/${randomBytes(8).toString("hex")}`,
      privateKey,
    });
  }
  if (logKey && pemOf(logKey) !== signer.privateKey) {
    throw new UserError(
      `log-key is not the key of this index's log, ${signer.origin}. ` +
        "Leave it out, or start a new log with it by backup and restore",
    );
  }
}

/** The entries stay, and are signed under a new origin. */
export async function endLog(tx: Queries): Promise<void> {
  await clearState(tx, "logSigner");
  await clearState(tx, "checkpoint");
  await tx.orm.delete(logHashes);
}

/** Whether the stored entries begin with those that a checkpoint signs. */
export async function extendsCheckpoint(tx: Queries, { size, root }: Checkpoint): Promise<boolean> {
  if ((await logSize(tx)) < size) return false;
  await growTree(tx, (await signedLog(tx))?.size ?? 0, size);
  return (await rootAt(tx, size)) === root;
}

/** False while there is more to log first. */
async function catchUpAndSign(tx: Queries): Promise<boolean> {
  const signer = await readState(tx, "logSigner");
  if (!signer) return true;
  const now = new Date(await databaseNow(tx));
  // A verifier takes an event that a checkpoint has skipped for a forgery.
  if ((await sealLateEvents(tx, now)) || (await sealLateSights(tx, now))) return false;
  const [last, size] = [await signedLog(tx), await logSize(tx)];
  if (last && !(await extendsCheckpoint(tx, last))) {
    throw new UserError(
      "the stored log no longer holds what its last checkpoint signs, so no other is signed. " +
        "Restore a backup, which starts a new log",
    );
  }
  await growTree(tx, last?.size ?? 0, size);
  const { origin } = signer;
  const key = createPrivateKey(signer.privateKey);
  const note = signCheckpoint({ origin, size, root: await rootAt(tx, size) }, key);
  await writeState(tx, "checkpoint", { note, verifierKey: verifierKeyOf(origin, key) });
  return true;
}

async function isSignedToItsEnd(db: Queries): Promise<boolean> {
  const unsealed = await db.prepared(
    "(select from events where seal is null limit 1) union all (select from first_sights where entry is null limit 1)",
  );
  return unsealed.length === 0 && (await signedLog(db))?.size === (await logSize(db));
}

/** Signs all that is in the log, if it has been started. Any number of processes may do so at once. */
export async function signLog(db: Database, signal?: AbortSignal): Promise<void> {
  if (await isSignedToItsEnd(db)) return;
  while (!(await db.write(catchUpAndSign))) signal?.throwIfAborted();
}

/** The entries whose event or first sight is gone, or is held back while its host is suspended. */
export async function erasedEntries(db: Queries): Promise<number> {
  const [row] = await db.prepared(
    `select (select coalesce(max(position) + 1, 0) from log_entries)
       - (select count(*) from events where seal is not null) - (select count(entry) from first_sights) as erased`,
  );
  return Number(row?.erased);
}
