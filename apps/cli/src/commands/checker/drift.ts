import { UsageError, visibleJson } from "@mcp-trust/core";
import {
  compareTargets,
  type DriftResult,
  driftStatus,
  fingerprintOf,
  type LockFile,
  pinnedTarget,
  readLock,
  readTargets,
  shapeOf,
  type Target,
  UnreadableLock,
} from "@mcp-trust/engine";
import { SEVERITIES } from "@mcp-trust/judge";
import type { Settings } from "../../command-line/settings.ts";
import { driftMarkdown, driftText, statusOf } from "../../formats/drift.ts";
import { emit, notice } from "../../formats/output.ts";
import { mcpreflightReport } from "../../mcpreflight/report.ts";
import { checkerOptions } from "../../wiring/checker-options.ts";
import type { PinFlags } from "./baseline.ts";

const EXIT_CODES = { UNCHANGED: 0, DRIFTED: 1, UNKNOWN: 2 };

async function givenTargets(inputs: string[]): Promise<Target[]> {
  return (await readTargets(inputs, notice)).flatMap((target) => {
    if ("id" in target) return [target];
    notice(`${target.name}: skipped: ${target.skipped}`);
    return [];
  });
}

function jsonReport(
  results: DriftResult[],
  finalStatus: string,
  { path: file, createdAt }: LockFile,
): object {
  const sole = results.length === 1 ? results[0] : undefined;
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
    changes: results.flatMap(({ changes }) => changes.map(({ sentence }) => sentence)),
    servers: results.map(({ pinned: _, current: __, ...server }) => ({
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
  const lock = readLock(flags.baseline);
  if (lock.servers.length === 0)
    throw new UnreadableLock(`${lock.path} pins nothing: run mcp-trust baseline URL first`);

  const targets =
    inputs.length > 0 ? given : await Promise.all(lock.servers.map((entry) => pinnedTarget(entry, notice)));
  const results = await compareTargets(targets, lock, {
    ...checkerOptions(settings, flags, inputs, targets),
    method: flags.method,
  });
  const status = driftStatus(results, floor);
  emit(flags, {
    text: (paint) => driftText(results, paint),
    markdown: () => driftMarkdown(results),
    json: () => visibleJson(jsonReport(results, status, lock)),
  });
  const why = results.find(({ notMeasured }) => notMeasured)?.notMeasured ?? "No target could be compared.";
  if (status === "UNKNOWN") notice(`UNKNOWN: ${why}`);
  process.exitCode = EXIT_CODES[status];
}
