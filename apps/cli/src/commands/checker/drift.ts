import { messageOf, UsageError } from "@mcp-trust/core";
import {
  type Challenge,
  type ChallengeMethod,
  type Comparison,
  challengeChanges,
  compareWithPin,
  comparisonOf,
  examine,
  type Locked,
  type MeasureOptions,
  politely,
  readChallenge,
  unmeasured,
} from "@mcp-trust/engine";
import { isAtLeast, SEVERITIES } from "@mcp-trust/judge";
import type { Settings } from "../../command-line/settings.ts";
import { type Compared, driftMarkdown, driftText, statusOf } from "../../formats/drift.ts";
import { emit, notice, toJson } from "../../formats/output.ts";
import { type Lock, lockPath, readLock, UnreadableLock } from "../../lock-file.ts";
import { fingerprintOf, shapeOf } from "../../mcpreflight/baseline.ts";
import { mcpreflightReport } from "../../mcpreflight/report.ts";
import { readTargets } from "../../targets/read-targets.ts";
import { type Target, urlOf, urlTarget } from "../../targets/target.ts";
import { probeOptions } from "../../wiring/probe-options.ts";
import type { PinFlags } from "./baseline.ts";

const STATUSES = ["UNCHANGED", "DRIFTED", "UNKNOWN"];

/** With the challenge as pinned and as it is now, for mcpreflight's fields. */
type Outcome = Compared & { pinned?: Challenge; current?: Challenge };

async function compare(
  { subject }: Target,
  pin: Locked,
  method: ChallengeMethod | undefined,
  options: MeasureOptions,
): Promise<Omit<Outcome, "url">> {
  const mcp: Comparison =
    pin.state === "not_mcp" ? comparisonOf([], false) : compareWithPin(pin, await examine(subject, options));
  const pinned = pin.challenge;
  if (!pinned || mcp.notMeasured !== null) return mcp;
  if (subject.kind !== "url") return unmeasured("A saved file does not hold the pinned payment challenge.");
  const current = await readChallenge(subject, method ?? pinned.method, options);
  if ("notMeasured" in current) return mcp.severity ? mcp : unmeasured(current.notMeasured);
  // The handshake may have met the same challenge.
  const told = new Set(mcp.changes.map(({ sentence }) => sentence));
  const more = challengeChanges(pinned, current).filter(({ sentence }) => !told.has(sentence));
  return { ...comparisonOf([...mcp.changes, ...more], mcp.toolsSeen), pinned, current };
}

/** What a pin names, when no target was given. */
async function pinnedTarget({ id, url }: Locked): Promise<Target | Compared> {
  try {
    const isFile = url.startsWith("file:");
    const [target] = isFile ? await readTargets([`./${url.slice("file:".length)}`]) : [urlTarget(url)];
    if (target && "id" in target && target.id === id) return target;
    return { url, ...unmeasured("The lock file does not hold its whole URL: give that as a target.") };
  } catch (error) {
    return { url, ...unmeasured(messageOf(error)) };
  }
}

async function givenTargets(inputs: string[]): Promise<Target[]> {
  return (await readTargets(inputs)).flatMap((target) => {
    if ("id" in target) return [target];
    notice(`${target.name}: skipped: ${target.skipped}`);
    return [];
  });
}

function jsonReport(outcomes: Outcome[], finalStatus: string, file: string, { createdAt }: Lock): object {
  const sole = outcomes.length === 1 ? outcomes[0] : undefined;
  const { pinned, current } = sole ?? {};
  return {
    schemaVersion: 1,
    ...mcpreflightReport("drift", sole?.url ?? null, finalStatus, [
      "No tool was called, and nothing was paid.",
    ]),
    method: current?.method ?? null,
    baseline: { file, createdAt, fingerprint: pinned ? fingerprintOf(pinned) : null },
    currentFingerprint: current ? fingerprintOf(current) : null,
    current: current ? shapeOf(current) : null,
    changes: outcomes.flatMap(({ changes }) => changes.map(({ sentence }) => sentence)),
    servers: outcomes.map(({ pinned: _, current: __, ...server }) => ({
      status: statusOf(server),
      ...server,
    })),
  };
}

export async function drift(
  settings: Settings,
  inputs: string[],
  flags: PinFlags & { failOn: string },
): Promise<void> {
  const floor = SEVERITIES.find((severity) => severity === flags.failOn);
  if (!floor) throw new UsageError(`--fail-on must be one of ${SEVERITIES.join(", ")}`);
  const given = await givenTargets(inputs);
  const path = lockPath(flags.baseline);
  const lock = readLock(path);
  if (!lock?.servers.length)
    throw new UnreadableLock(`${path} pins nothing: run mcp-trust baseline URL first`);

  const targets = inputs.length > 0 ? given : await Promise.all(lock.servers.map(pinnedTarget));
  const outcomes = await politely(
    targets,
    (target) => ("id" in target ? urlOf(target) : null),
    async (target): Promise<Outcome> => {
      if (!("id" in target)) return target;
      const pin = lock.servers.find(({ id }) => id === target.id);
      if (!pin) return { url: target.shown, ...unmeasured(`It is not pinned in ${path}.`) };
      return { url: target.shown, ...(await compare(target, pin, flags.method, probeOptions(settings))) };
    },
  );
  const missed =
    outcomes.length === 0
      ? "No target could be compared."
      : outcomes.find((one) => one.notMeasured)?.notMeasured;
  const exitCode = outcomes.some(({ severity }) => severity && isAtLeast(severity, floor))
    ? 1
    : missed
      ? 2
      : 0;
  emit(flags, {
    text: (paint) => driftText(outcomes, paint),
    markdown: () => driftMarkdown(outcomes),
    json: () => toJson(jsonReport(outcomes, STATUSES[exitCode] ?? "", path, lock)),
  });
  if (exitCode === 2) notice(`UNKNOWN: ${missed}`);
  process.exitCode = exitCode;
}
