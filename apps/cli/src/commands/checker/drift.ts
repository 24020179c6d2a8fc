import { visibleJson } from "@mcp-trust/core";
import {
  compareTargets,
  type DriftResult,
  driftStatus,
  fingerprintOf,
  type LockFile,
  shapeOf,
} from "@mcp-trust/engine";
import type { Settings } from "../../command-line/settings.ts";
import { driftMarkdown, driftText, statusOf } from "../../formats/drift.ts";
import { acceptCommand } from "../../formats/next-command.ts";
import { emit, notice } from "../../formats/output.ts";
import { mcpreflightReport } from "../../mcpreflight/report.ts";
import { checkerOptions } from "../../wiring/checker-options.ts";
import type { PinFlags } from "./baseline.ts";
import { openIndex } from "./open-index.ts";
import { floorOf, pinnedTargets } from "./pinned-targets.ts";
import { exitWith } from "./targets.ts";

const EXIT_CODES = { UNCHANGED: 0, DRIFTED: 1, UNKNOWN: 2 };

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
    servers: results.map(({ pinned: _, current: __, seen: ___, ...server }) => ({
      status: statusOf(server),
      ...server,
    })),
  };
}

export async function drift(
  settings: Settings,
  inputs: string[],
  flags: PinFlags & { failOn: string; index?: string },
): Promise<void> {
  const floor = floorOf(flags.failOn);
  const { lock, targets, skipped } = await pinnedTargets(inputs, flags, notice);
  const index = await openIndex(flags.index, settings);
  const askIndex = index ? async (url: string) => (await index.ask(url)).indexed : undefined;
  const options = { ...checkerOptions(settings, flags, inputs, targets), method: flags.method, askIndex };
  const results = (await compareTargets(targets, lock, options)).map((result, at) => {
    const target = targets[at];
    return {
      ...result,
      command: target && "id" in target ? acceptCommand(target, result, flags) : undefined,
    };
  });
  index?.close();
  const status = driftStatus(results, floor);
  emit(flags, {
    text: (paint) => driftText(results, paint),
    markdown: () => driftMarkdown(results),
    json: () => visibleJson(jsonReport(results, status, lock)),
  });
  const why = results.find(({ notMeasured }) => notMeasured)?.notMeasured ?? "No target could be compared.";
  if (status === "UNKNOWN") notice(`UNKNOWN: ${why}`);
  exitWith(EXIT_CODES[status], skipped);
}
