import { readFileSync } from "node:fs";
import { codeOf, decodeText, messageOf, tryParseJson, UsageError, whyUnreadable } from "@mcp-trust/core";
import { replaceFile } from "@mcp-trust/engine";
import { logStateShape } from "@mcp-trust/log/verify";
import { z } from "zod";
import { noticeShape } from "./notice.ts";

const stateShape = z.object({
  watchVersion: z.literal(1),
  /** By the id of the pin. `told` holds the changed states that have had their notice. */
  servers: z.record(z.string(), z.object({ failedLooks: z.int(), told: z.array(z.string()) })),
  /** In a row, for a cause on our side. */
  failedLooks: z.int(),
  /** Until when each host asked us to stay away, in milliseconds since 1970. */
  pauses: z.record(z.string(), z.number()).optional(),
  /** Our place in an index's feed, and the servers whose report we have read there. */
  feed: z
    .object({ url: z.string(), epoch: z.string(), id: z.int(), at: z.string(), known: z.array(z.string()) })
    .optional(),
  /** What was last verified of that index's log, and the kind of failure that has had its notice. */
  log: z
    .object({ url: z.string(), verified: logStateShape.optional(), told: z.string().optional() })
    .optional(),
  /** Oldest first, each with the channels that have yet to take it. */
  outbox: z.array(z.object({ notice: noticeShape, channels: z.array(z.string()) })),
});
export type WatchState = z.infer<typeof stateShape>;

export function emptyState(): WatchState {
  return { watchVersion: 1, servers: {}, failedLooks: 0, outbox: [] };
}

/** A file that is absent or empty is a first run. Any other is never overwritten unread. */
export function readState(path: string): WatchState {
  try {
    const text = decodeText(readFileSync(path));
    const state = text.trim() === "" ? emptyState() : stateShape.safeParse(tryParseJson(text)).data;
    if (!state) throw new Error("it is no state file that this version of watch wrote");
    return state;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return emptyState();
    throw new UsageError(`${path} cannot be read: ${whyUnreadable(error)}`);
  }
}

export function writeState(path: string, state: WatchState): void {
  try {
    replaceFile(path, `${JSON.stringify(state)}\n`, 0o600);
  } catch (error) {
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}`);
  }
}
