import { readFileSync } from "node:fs";
import {
  codeOf,
  decodeText,
  messageOf,
  plural,
  tryParseJson,
  UsageError,
  visible,
  visibleJson,
  whyUnreadable,
} from "@mcp-trust/core";
import { replaceFile } from "@mcp-trust/engine";
import {
  describeErased,
  indexFiles,
  type LogState,
  logStateShape,
  type Verification,
  type Verified,
  verifyIndex,
} from "@mcp-trust/log/verify";
import { indexPlace, keyOption } from "../../command-line/index-place.ts";
import type { Settings } from "../../command-line/settings.ts";
import { count } from "../../formats/report-lines.ts";
import { probeOptions } from "../../wiring/probe-options.ts";

interface VerifyFlags {
  state: string;
  key?: string;
  full?: boolean;
  json?: boolean;
}

const STATE_VERSION = 1;
const EXIT_CODES: Record<Verification["status"], number> = { verified: 0, failed: 1, unknown: 2 };
const ERASED_SHOWN = 20;

/** A file that is absent or empty is a first run. Any other is never overwritten unread. */
function readState(path: string): LogState | undefined {
  try {
    const text = decodeText(readFileSync(path));
    if (text.trim() === "") return undefined;
    const state = logStateShape.loose().safeParse(tryParseJson(text)).data;
    if (state?.verifyVersion !== STATE_VERSION)
      throw new Error("it is no state file that this version of verify wrote");
    return state;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new UsageError(`${path} cannot be read: ${whyUnreadable(error)}`);
  }
}

function writeState(path: string, state: LogState): void {
  try {
    replaceFile(path, `${JSON.stringify({ verifyVersion: STATE_VERSION, ...state })}\n`);
  } catch (error) {
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}`);
  }
}

function verifiedLines(outcome: Verified, flags: VerifyFlags): (string | false)[] {
  const { checkpoint, previousSize, events, erased } = outcome;
  const some = (number: number, words: string): string | false =>
    number > 0 && `${plural(number, "event")} ${number === 1 ? "is" : "are"} ${words}.`;
  return [
    `VERIFIED  ${checkpoint.origin}, at size ${count(checkpoint.size)}`,
    previousSize === null
      ? `There is no earlier checkpoint to hold it against. The next run uses this one, from ${flags.state}.`
      : `The log extends the checkpoint that was seen last, at size ${count(previousSize)}.`,
    previousSize === null && !flags.key && `Its key is taken on trust: ${outcome.key}`,
    `Every published event matches the log. This run had ${plural(events.proven, "event")} to check.`,
    some(events.pending, "pending: newer than the checkpoint, and left for a later run"),
    some(events.late, "marked as older than the log, which vouches for nothing before the entry was made"),
    some(events.withoutDiff, "published without the diff, which an index drops to bound its history"),
    some(events.redated, "dated earlier than in the log, which an index does when its clock was ahead"),
    erased.length > 0 && describeErased(outcome),
    ...erased.slice(0, ERASED_SHOWN).map(({ entry, at }) => `  entry ${entry}, made at ${at}`),
    erased.length > ERASED_SHOWN &&
      `  and ${count(erased.length - ERASED_SHOWN)} more, as ranges in ${flags.state}`,
    "This does not prove that the events are true or complete, or that others are shown the same log.",
  ];
}

function linesOf(outcome: Verification, flags: VerifyFlags, hadState: boolean): (string | false)[] {
  if (outcome.status === "verified") return verifiedLines(outcome, flags);
  if (outcome.status === "unknown") return [`UNKNOWN  The index could not be verified: ${outcome.reason}.`];
  return [
    `FAILED  The index fails verification: ${outcome.reason}.`,
    hadState && `${flags.state} is unchanged. Keep it: it holds the checkpoint that the index signed before.`,
    outcome.newKey !== null &&
      `If whoever runs the index confirms the change, accept it with --key ${outcome.newKey}`,
  ];
}

export async function verify(settings: Settings, index: string, flags: VerifyFlags): Promise<void> {
  const options = { key: keyOption("--key", flags.key), full: flags.full };
  const saved = readState(flags.state);
  const files = indexFiles(indexPlace(index), probeOptions(settings));
  const outcome = await verifyIndex(files, saved, options).finally(() => files.close());
  if (outcome.status === "verified") writeState(flags.state, outcome.state);
  const lines = linesOf(outcome, flags, saved !== undefined).flatMap((line) => (line ? visible(line) : []));
  console.log(
    flags.json ? visibleJson({ schemaVersion: 1, ...outcome, state: undefined }) : lines.join("\n"),
  );
  process.exitCode = EXIT_CODES[outcome.status];
}
