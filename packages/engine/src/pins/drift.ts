import { type FaultKind, type Finding, type IndexComparison, messageOf } from "@mcp-trust/core";
import { findingsOf, INDEX_RULES, isAtLeast, type Severity } from "@mcp-trust/judge";
import { examine, type Subject } from "../check/examine.ts";
import { compareWithIndex, type IndexListsAnswer } from "../check/index-comparison.ts";
import { type Measurement, mapByHost, TOOLS_UNSEEN } from "../check/measure.ts";
import { readTargets } from "../targets/read-targets.ts";
import { type Target, urlOf, urlTarget, type Warn } from "../targets/target.ts";
import { confirmChallenge, type PinOptions, readChallenge, withChallenge } from "./challenge.ts";
import type { LockFile } from "./lock-file.ts";
import {
  type Challenge,
  compareWithPin,
  comparisonOf,
  type LockEntry,
  type PinComparison,
  pinOf,
  uncomparedPayees,
  unmeasured,
} from "./pin.ts";
import { seenHashOf } from "./seen-hash.ts";

export interface DriftResult extends PinComparison {
  name?: string;
  url: string;
  /** The x402 challenge as it was pinned, and as it was just read. */
  pinned?: Challenge;
  current?: Challenge;
  /** The pin that the server would get now. Absent unless all of it was read. */
  seen?: LockEntry;
  /** The hash of `seen`, when that differs from the pin. */
  seenHash?: string;
  /** Why no answer came. */
  fault?: FaultKind;
  retryAfterMs?: number;
  /** These two are set only when an index was asked. */
  index?: IndexComparison;
  findings?: Finding[];
}

interface DriftOptions extends PinOptions {
  askIndex?(url: string): Promise<IndexListsAnswer>;
}

type Compared = Omit<DriftResult, "url">;

async function withIndex(
  subject: Subject,
  measurement: Measurement,
  { askIndex }: DriftOptions,
): Promise<Pick<DriftResult, "index" | "findings">> {
  if (!askIndex || subject.kind !== "url") return {};
  const index = compareWithIndex(subject, measurement, await askIndex(subject.url));
  return { index, findings: findingsOf(INDEX_RULES, index) };
}

async function compareMcp({ subject }: Target, pin: LockEntry, options: DriftOptions): Promise<Compared> {
  const { id, url } = pin;
  if (pin.state === "not_mcp" && options.requireTools) return unmeasured(TOOLS_UNSEEN);
  if (pin.state === "not_mcp") return { ...comparisonOf([], false), seen: { url, id, state: pin.state } };
  const measurement = await examine(subject, options);
  const comparison = {
    ...compareWithPin(pin, measurement),
    ...(await withIndex(subject, measurement, options)),
  };
  const seen = pinOf(measurement, pin);
  const { retryAfterMs, observation } = measurement;
  if (comparison.notMeasured === null && !("notMeasured" in seen))
    return { ...comparison, retryAfterMs, seen: { url, id, ...seen } };
  const { obstacle } = observation;
  return { ...comparison, retryAfterMs, fault: obstacle?.type === "fault" ? obstacle.kind : undefined };
}

async function compareTarget(target: Target, pin: LockEntry, options: DriftOptions): Promise<Compared> {
  const { seen, ...mcp } = await compareMcp(target, pin, options);
  const [{ subject }, pinned, { index, findings }] = [target, pin.challenge, mcp];
  if (!pinned || !seen) return { ...mcp, seen };
  if (subject.kind !== "url") return unmeasured("A saved file does not hold the pinned payment challenge.");
  const current = await readChallenge(subject, options.method ?? pinned.method, options);
  if ("notMeasured" in current)
    return mcp.severity ? mcp : { ...unmeasured(current.notMeasured), index, findings };
  const challenge = await confirmChallenge(subject, current, pinned, options);
  const payees = uncomparedPayees(pinned, current) ?? mcp.payees;
  return {
    ...withChallenge(mcp, pinned, challenge),
    index,
    findings,
    payees,
    pinned,
    current,
    seen: { ...seen, challenge },
  };
}

/** The target that a lock entry names, or why it cannot be asked. */
export async function pinnedTarget({ id, url, name }: LockEntry, warn: Warn): Promise<Target | DriftResult> {
  try {
    const isFile = url.startsWith("file:");
    const [target] = isFile ? await readTargets([`./${url.slice("file:".length)}`], warn) : [urlTarget(url)];
    if (target && "id" in target && target.id === id) return { ...target, name };
    return { name, url, ...unmeasured("The lock file does not hold its whole URL: give that as a target.") };
  } catch (error) {
    return { name, url, ...unmeasured(messageOf(error)) };
  }
}

/** Measures each target and compares it with its pin. A result from `pinnedTarget` passes through. */
export function compareTargets(
  targets: (Target | DriftResult)[],
  lock: LockFile,
  options: DriftOptions,
): Promise<DriftResult[]> {
  return mapByHost(
    targets,
    (target) => ("id" in target ? urlOf(target) : null),
    async (target) => {
      if (!("id" in target)) return target;
      const pin = lock.servers.find(({ id }) => id === target.id);
      const name = target.name ?? pin?.name;
      if (!pin) return { name, url: target.shown, ...unmeasured(`It is not pinned in ${lock.path}.`) };
      const compared = await compareTarget(target, pin, options);
      const seenHash = compared.severity && compared.seen ? seenHashOf(compared.seen) : undefined;
      return { name, url: target.shown, ...compared, seenHash };
    },
  );
}

/** A change as severe as `floor` outranks a server that was not measured. */
export function driftStatus(results: DriftResult[], floor: Severity): "UNCHANGED" | "DRIFTED" | "UNKNOWN" {
  if (results.some(({ severity }) => severity && isAtLeast(severity, floor))) return "DRIFTED";
  return results.length === 0 || results.some(({ notMeasured }) => notMeasured) ? "UNKNOWN" : "UNCHANGED";
}
