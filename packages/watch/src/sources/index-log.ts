import type { JsonObject } from "@mcp-trust/core";
import type { MeasureOptions, Warn } from "@mcp-trust/engine";
import { describeErased, indexFiles, verifyIndex } from "@mcp-trust/log/verify";
import { type Notice, noticeOf } from "../notice.ts";
import type { WatchState } from "../state.ts";

export interface LogOptions extends MeasureOptions {
  index: URL;
  /** The verifier key to expect. */
  key?: string;
  warn: Warn;
}

/**
 * Verifies the index as `verify` does, and with it the events that we are about to tell of. A broken
 * log gets one notice. `failure` says why we could not tell, which counts like an index that is down.
 */
export async function followLog(
  state: WatchState,
  url: string,
  events: JsonObject[],
  options: LogOptions,
): Promise<{ notices: Notice[]; failure: string | null }> {
  const { index, key, warn } = options;
  const was = state.log?.url === url ? state.log : undefined;
  const files = indexFiles(index, options);
  const outcome = await verifyIndex(files, was?.verified, { key, events }).finally(() => files.close());
  const name = `The index at ${index.host}`;
  state.log = { ...was, url };

  if (outcome.status === "verified") {
    if (was?.verified && outcome.erased.length > 0) warn(`${name}: ${describeErased(outcome)}`);
    state.log = { url, verified: outcome.state };
    return { notices: [], failure: null };
  }
  if (outcome.status === "unknown") {
    // An index of an earlier release has no log.
    const neverHadOne = outcome.cause === "no_log" && !was?.verified && !key;
    const failure = `${name} cannot be verified: ${outcome.reason}.`;
    if (!neverHadOne || !was) warn(failure);
    return { notices: [], failure: neverHadOne ? null : failure };
  }
  const { cause, reason, newKey } = outcome;
  warn(`${name} fails verification: ${reason}.${newKey ? ` To accept it, add --index-key ${newKey}` : ""}`);
  state.log.told = cause;
  const notice = noticeOf(
    "unverified",
    { name, url },
    { severity: "review", sentence: `Its log: ${reason}.` },
  );
  return { notices: was?.told === cause ? [] : [notice], failure: null };
}
