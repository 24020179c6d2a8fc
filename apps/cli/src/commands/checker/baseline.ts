import { visible, visibleJson } from "@mcp-trust/core";
import {
  type ChallengeMethod,
  type PinResult,
  pinTargets,
  readLock,
  savePins,
  type TargetOptions,
} from "@mcp-trust/engine";
import type { CredentialFlags } from "../../command-line/credential-options.ts";
import type { Settings } from "../../command-line/settings.ts";
import { driftMarkdown, driftText, namedUrl } from "../../formats/drift.ts";
import { codeSpan, emit, type OutputOptions } from "../../formats/output.ts";
import { mcpreflightReport } from "../../mcpreflight/report.ts";
import { checkerOptions } from "../../wiring/checker-options.ts";
import { exitWith, targetsOf } from "./targets.ts";

export interface PinFlags extends OutputOptions, CredentialFlags, TargetOptions {
  method?: ChallengeMethod;
}

function overwriteNote(overwrites: PinResult["overwrites"]): string {
  if (!overwrites) return "";
  return `; it replaces a pin that ${overwrites.severity ? "differs as shown above" : "it cannot be compared with"}`;
}

export async function baseline(settings: Settings, inputs: string[], flags: PinFlags): Promise<void> {
  const targets = await targetsOf(inputs, flags);
  const lock = readLock(flags.baseline);
  const results = await pinTargets(targets, lock, {
    ...checkerOptions(settings, flags, inputs, targets),
    method: flags.method,
  });
  const wasWritten = savePins(lock, results);

  const has = (wanted: PinResult["status"]): boolean => results.some(({ status }) => status === wanted);
  const exitCode = has("nothing_to_pin") ? 1 : has("not_measured") || !has("pinned") ? 2 : 0;
  const overwritten = results.flatMap(({ name, url, overwrites }) =>
    overwrites?.severity ? [{ name, url, ...overwrites }] : [],
  );
  const lines = [
    ...results.map((result) => `${namedUrl(result)}: ${result.message}${overwriteNote(result.overwrites)}`),
    ...(wasWritten ? [`Wrote ${lock.path}.`] : []),
  ];
  const endpoint = results.length === 1 ? (results[0]?.url ?? null) : null;
  const report = {
    schemaVersion: 1,
    ...mcpreflightReport("baseline", endpoint, ["PASS", "FAIL", "UNKNOWN"][exitCode] ?? "", []),
    file: wasWritten ? lock.path : null,
    servers: results.map(({ name, url, status, message, overwrites }) => ({
      name,
      url,
      status,
      message,
      overwrites,
    })),
  };
  emit(flags, {
    text: (paint) => [driftText(overwritten, paint), ...lines.map(visible)].filter(Boolean).join("\n"),
    markdown: () =>
      [driftMarkdown(overwritten), ...lines.map((line) => `- ${codeSpan(line)}`)].filter(Boolean).join("\n"),
    json: () => visibleJson(report),
  });
  exitWith(exitCode, targets);
}
