import { type JsonObject, messageOf } from "@mcp-trust/core";
import { type Checkpoint, isSignedBy, readCheckpoint, readVerifierKey } from "../checkpoint.ts";
import { Audit } from "./audit.ts";
import { type FoundLog, findLog, type IndexFiles } from "./files.ts";
import { Mismatch, type MismatchKind } from "./mismatch.ts";
import { SignedTree } from "./signed-tree.ts";
import { type LogState, marksOf, rangesOf } from "./state.ts";

const MAX_ENTRIES = 100_000_000;

export interface VerifyOptions {
  /** The verifier key to expect, in place of the one seen last. */
  key?: string;
  /** Reads again what has not changed, and each event's own file too. */
  full?: boolean;
  /** Events that the caller has read for itself, and will act on. */
  events?: JsonObject[];
}

export interface Verified {
  status: "verified";
  key: string;
  checkpoint: Checkpoint;
  /** The size of the checkpoint seen last. Null on the first run, and for a new log. */
  previousSize: number | null;
  /** Of the events that this run had to read. */
  events: Record<keyof Audit["events"], number>;
  /** Since the last run. */
  erased: { entry: number; at: string }[];
  erasedInAll: number;
  state: LogState;
}

export type Verification =
  | Verified
  /** `newKey` is the key that it publishes, if that is not the one expected. */
  | { status: "failed"; cause: MismatchKind; reason: string; newKey: string | null }
  | { status: "unknown"; cause: "no_log" | "unreadable"; reason: string };

/** The checkpoint, once it is signed by the key that we expect. With no such key, by the published one. */
function signedCheckpoint({ note }: FoundLog, publishedKey: string, expectedKey = publishedKey): Checkpoint {
  const [checkpoint, key] = [readCheckpoint(note), readVerifierKey(expectedKey)];
  if (!checkpoint) throw new Error("log/checkpoint is no checkpoint");
  if (!key || !readVerifierKey(publishedKey)) throw new Error("log/key is missing, or is no verifier key");
  if (checkpoint.origin !== key.name) {
    const message = `it publishes the log ${checkpoint.origin}, and not ${key.name}. A restore does that, and so does a rewrite`;
    throw new Mismatch("other_log", message);
  }
  if (publishedKey !== key.text) throw new Mismatch("other_key", `its key is not ${key.text}`);
  if (!isSignedBy(note, key)) throw new Mismatch("other_key", "its key did not sign its checkpoint");
  if (checkpoint.size > MAX_ENTRIES) throw new Error("its log has over 100,000,000 entries");
  return checkpoint;
}

async function refuseRewrite(tree: SignedTree, { size, root }: Checkpoint): Promise<void> {
  if (tree.size < size) {
    const message = `the size of the log was ${size}, and is now ${tree.size}. It was cut short, or this is an old copy`;
    throw new Mismatch("rewritten_history", message);
  }
  if ((await tree.rootAt(size)) !== root)
    throw new Mismatch("rewritten_history", `the log no longer begins with what it signed at size ${size}`);
}

async function verifyLog(
  log: FoundLog,
  key: string,
  saved: LogState | undefined,
  { key: expectedKey, full = false, events = [] }: VerifyOptions,
): Promise<Verified> {
  const checkpoint = signedCheckpoint(log, key, expectedKey ?? saved?.key);
  const seen = saved && readCheckpoint(saved.checkpoint);
  // Another origin gets this far only by a key that the user gave, and is a fresh start.
  const last = seen?.origin === checkpoint.origin ? { ...saved, ...seen } : null;
  const tree = await SignedTree.open(log, checkpoint);
  if (last) await refuseRewrite(tree, last);
  if (tree.size > 0) await tree.entryAt(tree.size - 1);

  const known = {
    size: last?.size ?? 0,
    eventIds: last?.eventIds ?? null,
    pages: (!full && last?.pages) || {},
  };
  const audit = new Audit(log, tree, known, full);
  for (const event of events) await audit.checkEvent(event, "its feed");
  await audit.readAll();

  const [all, wasErased] = [audit.erased(), marksOf(last?.erased ?? [], tree.size)];
  const erased: Verified["erased"] = [];
  for (const entry of all.filter((at) => !wasErased[at]))
    erased.push({ entry, at: (await tree.entryAt(entry)).at.toISOString() });
  const counts = Object.entries(audit.events).map(([name, ids]) => [name, ids.size]);
  return {
    status: "verified",
    key,
    checkpoint,
    previousSize: last?.size ?? null,
    events: Object.fromEntries(counts),
    erased,
    erasedInAll: all.length,
    state: { key, checkpoint: log.note, eventIds: audit.eventIds, erased: rangesOf(all), pages: audit.pages },
  };
}

async function attempt(
  files: IndexFiles,
  saved: LogState | undefined,
  options: VerifyOptions,
): Promise<[outcome: Verification, note?: string]> {
  let [note, publishedKey] = ["", ""];
  try {
    const log = await findLog(files);
    if (!log) return [{ status: "unknown", cause: "no_log", reason: "it has no log/checkpoint" }];
    note = log.note;
    publishedKey = (await log.read("log/key"))?.bytes?.toString().trim() ?? "";
    return [await verifyLog(log, publishedKey, saved, options)];
  } catch (error) {
    const reason = messageOf(error);
    const newKey = publishedKey === (options.key ?? saved?.key ?? publishedKey) ? null : publishedKey;
    if (error instanceof Mismatch) return [{ status: "failed", cause: error.kind, reason, newKey }];
    return [{ status: "unknown", cause: "unreadable", reason }, note];
  }
}

/** Checks what an index publishes against its log, and its log against what an earlier run saved. */
export async function verifyIndex(
  files: IndexFiles,
  saved: LogState | undefined,
  options: VerifyOptions = {},
): Promise<Verification> {
  const [outcome, note] = await attempt(files, saved, options);
  // An export that ends while we read takes the old checkpoint's partial tiles away.
  const newer = note && (await findLog(files).catch(() => null));
  return newer && newer.note !== note ? (await attempt(files, saved, options))[0] : outcome;
}

export function describeErased({ erased, previousSize }: Verified): string {
  const some = erased.length === 1 ? "1 entry has" : `${erased.length.toLocaleString("en-US")} entries have`;
  const when = previousSize === null ? "so far" : "since the last run";
  return `${some} been erased ${when}. The log cannot tell an opt-out from suppression.`;
}
