import { messageOf } from "@mcp-trust/core";
import { isAtLeast, type Severity } from "@mcp-trust/judge";
import { examine } from "../check/examine.ts";
import { mapByHost, TOOLS_UNSEEN } from "../check/measure.ts";
import { readTargets } from "../targets/read-targets.ts";
import { type Target, urlOf, urlTarget, type Warn } from "../targets/target.ts";
import { challengeChanges, confirmChallenge, type PinOptions, readChallenge } from "./challenge.ts";
import type { LockFile } from "./lock-file.ts";
import {
  type Challenge,
  compareWithPin,
  comparisonOf,
  type LockEntry,
  type PinComparison,
  uncomparedPayees,
  unmeasured,
} from "./pin.ts";

export interface DriftResult extends PinComparison {
  url: string;
  /** The x402 challenge as it was pinned, and as it was just read. */
  pinned?: Challenge;
  current?: Challenge;
}

async function compareTarget(
  { subject }: Target,
  pin: LockEntry,
  options: PinOptions,
): Promise<Omit<DriftResult, "url">> {
  if (pin.state === "not_mcp" && options.requireTools) return unmeasured(TOOLS_UNSEEN);
  const mcp: PinComparison =
    pin.state === "not_mcp" ? comparisonOf([], false) : compareWithPin(pin, await examine(subject, options));
  const pinned = pin.challenge;
  if (!pinned || mcp.notMeasured !== null) return mcp;
  if (subject.kind !== "url") return unmeasured("A saved file does not hold the pinned payment challenge.");
  const current = await readChallenge(subject, options.method ?? pinned.method, options);
  if ("notMeasured" in current) return mcp.severity ? mcp : unmeasured(current.notMeasured);
  const confirmed = await confirmChallenge(subject, current, pinned, options);
  // The handshake may have met the same challenge.
  const told = new Set(mcp.changes.map(({ sentence }) => sentence));
  const more = challengeChanges(pinned, confirmed).filter(({ sentence }) => !told.has(sentence));
  const payees = uncomparedPayees(pinned, current) ?? mcp.payees;
  return { ...comparisonOf([...mcp.changes, ...more], mcp.toolsSeen), payees, pinned, current };
}

/** The target that a lock entry names, or why it cannot be asked. */
export async function pinnedTarget({ id, url }: LockEntry, warn: Warn): Promise<Target | DriftResult> {
  try {
    const isFile = url.startsWith("file:");
    const [target] = isFile ? await readTargets([`./${url.slice("file:".length)}`], warn) : [urlTarget(url)];
    if (target && "id" in target && target.id === id) return target;
    return { url, ...unmeasured("The lock file does not hold its whole URL: give that as a target.") };
  } catch (error) {
    return { url, ...unmeasured(messageOf(error)) };
  }
}

/** Measures each target and compares it with its pin. A result from `pinnedTarget` passes through. */
export function compareTargets(
  targets: (Target | DriftResult)[],
  lock: LockFile,
  options: PinOptions,
): Promise<DriftResult[]> {
  return mapByHost(
    targets,
    (target) => ("id" in target ? urlOf(target) : null),
    async (target) => {
      if (!("id" in target)) return target;
      const pin = lock.servers.find(({ id }) => id === target.id);
      if (!pin) return { url: target.shown, ...unmeasured(`It is not pinned in ${lock.path}.`) };
      return { url: target.shown, ...(await compareTarget(target, pin, options)) };
    },
  );
}

/** A change as severe as `floor` outranks a server that was not measured. */
export function driftStatus(results: DriftResult[], floor: Severity): "UNCHANGED" | "DRIFTED" | "UNKNOWN" {
  if (results.some(({ severity }) => severity && isAtLeast(severity, floor))) return "DRIFTED";
  return results.length === 0 || results.some(({ notMeasured }) => notMeasured) ? "UNKNOWN" : "UNCHANGED";
}
