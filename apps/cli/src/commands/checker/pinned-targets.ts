import { UsageError } from "@mcp-trust/core";
import {
  type DriftResult,
  type LockFile,
  pinnedTarget,
  readLock,
  readTargets,
  type Skipped,
  type Target,
  type TargetOptions,
  UnreadableLock,
  type Warn,
} from "@mcp-trust/engine";
import { SEVERITIES, type Severity } from "@mcp-trust/judge";

export function floorOf(failOn: string): Severity {
  const floor = SEVERITIES.find((severity) => severity === failOn);
  if (!floor) throw new UsageError(`--fail-on must be one of ${SEVERITIES.join(", ")}`);
  return floor;
}

/** Null when none was given. What is skipped is told of, and kept for the exit code. */
export async function givenTargets(
  inputs: string[],
  options: TargetOptions,
  warn: Warn,
): Promise<{ targets: Target[]; skipped: Skipped[] } | null> {
  if (inputs.length === 0 && !options.installed) return null;
  const entries = await readTargets(inputs, warn, options);
  const skipped = entries.filter((entry) => "skipped" in entry);
  for (const entry of skipped) warn(`${entry.name}: skipped: ${entry.skipped}`);
  return { targets: entries.filter((entry) => "id" in entry), skipped };
}

export function readPins(path: string | undefined): LockFile {
  const lock = readLock(path);
  if (lock.servers.length === 0)
    throw new UnreadableLock(`${lock.path} pins nothing: run mcp-trust baseline URL first`);
  return lock;
}

/** The targets that were given, or else all in the lock file. One that cannot be asked comes as its result. */
export async function pinnedTargets(
  inputs: string[],
  options: TargetOptions,
  warn: Warn,
): Promise<{ lock: LockFile; targets: (Target | DriftResult)[]; skipped: Skipped[] }> {
  const given = await givenTargets(inputs, options, warn);
  const lock = readPins(options.baseline);
  if (given) return { lock, ...given };
  return {
    lock,
    targets: await Promise.all(lock.servers.map((entry) => pinnedTarget(entry, warn))),
    skipped: [],
  };
}
