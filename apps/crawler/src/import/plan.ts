import { DAY, HOUR } from "@mcp-trust/core";
import {
  databaseNow,
  heldRemovals,
  type ImportState,
  readState,
  savedWalk,
  type Walk,
} from "@mcp-trust/store";
import type { Crawler } from "../context.ts";
import { isRegistryUrl, scopeKey } from "./scope.ts";

export interface Plan {
  state: ImportState;
  isDue: boolean;
  areChangesDue: boolean;
  isWhole: boolean;
  /** A whole walk that stopped part of the way. */
  unfinished: Walk | null;
}

function stateFor(scope: string, stored: ImportState | null): ImportState {
  // Version 0.1.0 stored no `source`.
  const { source = stored?.wholeStartedAt ? JSON.parse(stored.scope)[0] : null } = stored ?? {};
  const fresh = { scope, startedAt: null, wholeStartedAt: null, finishedAt: null, failure: null };
  return { ...(stored?.scope === scope ? stored : fresh), source };
}

export async function planImport(crawler: Crawler): Promise<Plan> {
  const { db, settings } = crawler;
  const state = stateFor(scopeKey(crawler), await readState(db, "import"));
  const [relistedAt, unfinished] = [await readState(db, "relistedAt"), await savedWalk(db, state.scope)];
  const now = Date.parse(await databaseNow(db));
  const ageOf = (time: string | null): number => (time ? now - Date.parse(time) : Infinity);
  // An index that probes more often than every 6 hours, as in a test, imports more often too.
  const isWholeDue =
    unfinished !== null ||
    ageOf(state.wholeStartedAt) >= Math.min(DAY, 4 * settings.intervalMs) ||
    ageOf(relistedAt) <= ageOf(state.wholeStartedAt);
  const areChangesDue = ageOf(state.startedAt) >= Math.min(HOUR, settings.intervalMs / 6);
  // Only a whole walk can tell whether held names are back.
  const isWhole = isWholeDue || !isRegistryUrl(settings.registry) || (await heldRemovals(db)).names > 0;
  return { state, isDue: isWholeDue || areChangesDue, areChangesDue, isWhole, unfinished };
}
