import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Pace } from "../schedule/schedule.ts";
import { snapshots } from "../snapshot/schema.ts";
import type { Queries } from "./database.ts";
import { indexState } from "./schema.ts";

export interface ImportState {
  /** The registry and `match` that the listings came from. */
  scope: string;
  /** The registry that the listings last agreed with. It lags behind `scope` until they do. */
  source?: string | null;
  /** When the last finished walk began, and the last whole one. */
  startedAt: string | null;
  wholeStartedAt: string | null;
  finishedAt: string | null;
  failure: { at: string; message: string } | null;
}

export interface WalkStart {
  scope: string;
  startedAt: string;
  /** How many listings the index then held, not counting deleted ones. */
  listings: number;
}

/** How the index is being run, for commands that are started without its settings. */
export interface Operation extends Omit<Pace, "asOf"> {
  publicUrl: string | null;
  contact: string | null;
  disputeUrl?: string | null;
  dataLicence?: string | null;
  /** Where the folder of an export is published, with no slash at its end. */
  exportUrl?: string | null;
}

/** How the last use of a mail server went. */
export interface MailHealth {
  workedAt: string | null;
  failure: { since: string; message: string } | null;
}

/** What the scheduler has seen of the database's clock. */
export interface ClockState {
  /** The last reading that followed closely enough on the one before it. */
  believedAt: string;
  /** A reading long after that one, which has not yet held for a day. */
  jumpedTo: string | null;
  /** When stored times were last found to lie ahead, and corrected. */
  setBack: { at: string; byMs: number; madeDue: number } | null;
}

/** How long endpoints wait from one probe to the next. Rounded, and null where none has had two probes. */
export interface Waits {
  meanMs: number | null;
  /** The means of those that changed lately, and of the others. */
  changedMs: number | null;
  unchangedMs: number | null;
  longestMs: number | null;
  /** What the concurrency needs for one probe of each. Null while that fits into the interval. */
  roundMs: number | null;
  /** How much longer than usual a grade lasts that is given now. */
  graceDays: number;
}

interface Values {
  waits: Waits;
  clock: ClockState;
  operation: Operation;
  /** The `shared-suffix` setting that the hosts are grouped by. */
  sharedSuffixes: string[];
  /** Changes when event ids may repeat. */
  epoch: string;
  /** Changes when something published must no longer be served from a cache. */
  erasure: string;
  /** Counts the times that rows came or went in a way that `changedAt` does not show. */
  reloadCount: number;
  /** The log's name and its private key, in PEM. */
  logSigner: { origin: string; privateKey: string };
  /** The latest that was signed. */
  checkpoint: { note: string; verifierKey: string };
  import: ImportState;
  /** Of the walk whose pages are in `walked_pages`. */
  walk: WalkStart;
  /** Until this time one process is importing, and others leave it be. */
  importLease: string;
  /** When an opt-out was last lifted. Only a whole walk begun later brings the host back. */
  relistedAt: string;
  /** The rules under which every endpoint's audit was last asked for. */
  listingAudit: string;
  /** The tool hashes whose waivers changed and have not reached every record, each with a token of that change. */
  unappliedWaivers: Record<string, string>;
  /** The last message read, and the mailbox that its number is valid in. */
  mailCursor: { mailbox: string; uid: number };
  imap: MailHealth;
  smtp: MailHealth;
}

export async function readState<Key extends keyof Values>(
  { orm }: Queries,
  key: Key,
): Promise<Values[Key] | null> {
  const [row] = await orm.select().from(indexState).where(eq(indexState.key, key));
  return row ? (row.value as Values[Key]) : null;
}

export async function writeState<Key extends keyof Values>(
  tx: Queries,
  key: Key,
  value: Values[Key],
): Promise<void> {
  await tx.orm
    .insert(indexState)
    .values({ key, value })
    .onConflictDoUpdate({ target: indexState.key, set: { value } });
}

export async function clearState({ orm }: Queries, key: keyof Values): Promise<void> {
  await orm.delete(indexState).where(eq(indexState.key, key));
}

export function newEpoch(tx: Queries): Promise<void> {
  return writeState(tx, "epoch", randomUUID());
}

export async function noteErasure(tx: Queries): Promise<void> {
  await writeState(tx, "erasure", randomUUID());
  // Those that are still being written go too.
  await tx.orm.delete(snapshots);
}

/** Tells mirrors to read the whole index again, without naming what left it. */
export async function askMirrorsToReload(tx: Queries): Promise<void> {
  await writeState(tx, "reloadCount", ((await readState(tx, "reloadCount")) ?? 0) + 1);
}
