import { UsageError } from "@mcp-trust/core";
import {
  type DriftResult,
  type LockFile,
  pinnedTarget,
  readLock,
  readTargets,
  type Target,
  UnreadableLock,
  type Warn,
} from "@mcp-trust/engine";
import { SEVERITIES, type Severity } from "@mcp-trust/judge";

export function floorOf(failOn: string): Severity {
  const floor = SEVERITIES.find((severity) => severity === failOn);
  if (!floor) throw new UsageError(`--fail-on must be one of ${SEVERITIES.join(", ")}`);
  return floor;
}

export async function givenTargets(inputs: string[], warn: Warn): Promise<Target[]> {
  return (await readTargets(inputs, warn)).flatMap((target) => {
    if ("id" in target) return [target];
    warn(`${target.name}: skipped: ${target.skipped}`);
    return [];
  });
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
  { baseline }: { baseline?: string },
  warn: Warn,
): Promise<{ lock: LockFile; targets: (Target | DriftResult)[] }> {
  const given = await givenTargets(inputs, warn);
  const lock = readPins(baseline);
  const targets =
    inputs.length > 0 ? given : await Promise.all(lock.servers.map((entry) => pinnedTarget(entry, warn)));
  return { lock, targets };
}
