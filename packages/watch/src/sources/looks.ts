import { type FaultKind, plural } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import { type DriftResult, type LockEntry, seenHashOf } from "@mcp-trust/engine";
import { isAtLeast, type Severity } from "@mcp-trust/judge";
import { type About, type Notice, noticeOf, OURSELVES } from "../notice.ts";
import type { WatchState } from "../state.ts";

/** One server, as one look found it. */
export interface Sighting extends About {
  id: string;
  /** Null for a file. */
  host: string | null;
  result: DriftResult;
  pin?: LockEntry;
  /** What to run about a change. */
  command?: string;
}

type Tally = Pick<WatchState, "failedLooks">;

export const LOOKS_TO_DOWN = 2;
const STATES_REMEMBERED = 20;
const MANY = 5;
const NO_ANSWER: (FaultKind | undefined)[] = ["dns", "connection", "timeout", "proxy", "ours"];

/** Counts one look, which failed if there is a `failure`. */
function followAvailability(tally: Tally, about: About, failure: string | null): Notice[] {
  const wasDown = tally.failedLooks >= LOOKS_TO_DOWN;
  tally.failedLooks = failure === null ? 0 : tally.failedLooks + 1;
  if (tally.failedLooks === LOOKS_TO_DOWN)
    return [
      noticeOf("down", about, { severity: "breaking", sentence: `Two looks in a row failed. ${failure}` }),
    ];
  const sentence = about === OURSELVES ? "Looks work again." : "It answers again.";
  return wasDown && failure === null
    ? [noticeOf("recovered", about, { severity: "additive", sentence })]
    : [];
}

/** Counts a look as a whole. `failure` is a cause on our side that kept us from the servers. */
export function followOwnOutage(state: WatchState, failure: string | null): Notice[] {
  return followAvailability(state, OURSELVES, failure);
}

/**
 * The servers that we missed through an outage of our own; none when each failure is its server's.
 * A broken uplink looks like any dead server, so it shows only in how many go silent together.
 */
function missedByUs(sightings: Sighting[]): Sighting[] {
  const hostsOf = (some: Sighting[]): number => new Set(some.flatMap(({ host }) => host ?? [])).size;
  const silent = sightings.filter(({ result }) => NO_ANSWER.includes(result.fault));
  const ours = silent.filter(({ result }) => result.fault === "ours").length;
  const [failed, answered] = [hostsOf(silent), hostsOf(sightings.filter((one) => !silent.includes(one)))];
  const isTotal = answered === 0 && (failed > 1 || silent.length >= MANY || ours > 0);
  // Servers inside the company go on answering when the uplink is down.
  const isWide = failed >= MANY && failed > answered;
  return isTotal || isWide || ours > 1 ? silent : [];
}

/** A new state is one with other changes to tell of. A counter in a description must not make one at each look. */
function stateKey({ pin, result: { seen, changes } }: Sighting, floor: Severity): string {
  const differsAtEachRead = Boolean(seen?.unstableTools ?? seen?.unstableFields);
  const told = changes
    .filter(({ severity }) => isAtLeast(severity, floor))
    .map((change) =>
      differsAtEachRead && "pointer" in change ? [change.severity, change.tool, change.pointer] : change,
    );
  return sha256(JSON.stringify([pin && seenHashOf(pin), told]));
}

function changedNotice(sighting: Sighting, floor: Severity): Notice | null {
  const {
    result: { severity, changes, seenHash },
    command,
  } = sighting;
  if (severity === null || !isAtLeast(severity, floor)) return null;
  const sentence = changes[0]?.sentence ?? "";
  return noticeOf("changed", sighting, { severity, sentence, changes, seenHash, command });
}

function followChanges(memory: { told: string[] }, sighting: Sighting, floor: Severity): Notice[] {
  if (sighting.result.notMeasured !== null) return [];
  const notice = changedNotice(sighting, floor);
  if (!notice) {
    memory.told = [];
    return [];
  }
  const key = stateKey(sighting, floor);
  if (memory.told.includes(key)) return [];
  memory.told = [key, ...memory.told].slice(0, STATES_REMEMBERED);
  return [notice];
}

/** Brings the state up to date with one look at all servers, and gives the notices that are due. */
export function followLook(state: WatchState, sightings: Sighting[], floor: Severity): Notice[] {
  const isDown = ({ id }: Sighting): boolean => (state.servers[id]?.failedLooks ?? 0) >= LOOKS_TO_DOWN;
  // One that has been dead for a week says nothing about our network.
  const missed = missedByUs(sightings.filter((one) => !isDown(one) || one.result.notMeasured === null));
  const [first] = missed;
  const share = `${missed.length} of ${plural(sightings.length, "server")}`;
  const notices = followOwnOutage(
    state,
    first
      ? `${share} cannot be reached from here, so the fault is likely ours. ${first.name}: ${first.result.notMeasured}`
      : null,
  );
  const earlier = state.servers;
  state.servers = {};
  for (const sighting of sightings) {
    const memory = earlier[sighting.id] ?? { failedLooks: 0, told: [] };
    state.servers[sighting.id] = memory;
    if (missed.includes(sighting)) continue;
    notices.push(
      ...followAvailability(memory, sighting, sighting.result.notMeasured),
      ...followChanges(memory, sighting, floor),
    );
  }
  return notices;
}
