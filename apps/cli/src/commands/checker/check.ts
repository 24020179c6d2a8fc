import { messageOf, parseDuration, UsageError, visibleJson } from "@mcp-trust/core";
import {
  examine,
  type LockEntry,
  mapByHost,
  type Policy,
  type RegistryAnswer,
  readLock,
  readPolicy,
  readTargets,
  reportOn,
  urlOf,
} from "@mcp-trust/engine";
import type { CredentialFlags } from "../../command-line/credential-options.ts";
import type { Settings } from "../../command-line/settings.ts";
import { checkMarkdown } from "../../formats/check/markdown.ts";
import { asJson, asSaved, checkedOf, type Result } from "../../formats/check/result.ts";
import { checkSarif } from "../../formats/check/sarif.ts";
import { checkText } from "../../formats/check/text.ts";
import { emit, notice, type OutputOptions, saveFile } from "../../formats/output.ts";
import { checkerOptions } from "../../wiring/checker-options.ts";

type PolicyFlags = Parameters<typeof readPolicy>[0];

interface CheckFlags extends OutputOptions, PolicyFlags, CredentialFlags {
  wait?: string;
  save?: string;
  index?: string;
  baseline?: string;
}

function readFlags(flags: CheckFlags): { policy: Policy; waitMs: number; pins: LockEntry[] } {
  const waitMs = parseDuration(flags.wait ?? "0s");
  if (waitMs === null) throw new UsageError("--wait must be a duration such as 30s");
  if (flags.index !== undefined && !(/^https?:\/\//i.test(flags.index) && URL.canParse(flags.index))) {
    throw new UsageError("--index must be the http or https URL of a running index");
  }
  try {
    const lock = readLock(flags.baseline);
    if (!lock.exists && flags.baseline)
      throw new Error(`${flags.baseline} cannot be read: there is no such file`);
    return { policy: readPolicy(flags), waitMs, pins: lock.servers };
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

async function registryAnswers(
  urls: string[],
  settings: Settings,
  { index }: CheckFlags,
): Promise<Map<string, RegistryAnswer>> {
  if (urls.length === 0) return new Map();
  if (index) return (await import("../../lookups/index-answers.ts")).askIndex(urls, new URL(index), settings);
  if (!settings.registry) return new Map();
  return (await import("../../lookups/registry-answers.ts")).askRegistry(urls, settings.registry, settings);
}

/** Over several targets a failure outranks one that was not measured. */
function exitCodeOf(results: Result[]): number {
  const statuses = checkedOf(results).map(({ report }) => report.status);
  if (statuses.includes("FAIL")) return 1;
  return statuses.includes("UNKNOWN") || statuses.length === 0 ? 2 : 0;
}

export async function check(settings: Settings, inputs: string[], flags: CheckFlags): Promise<void> {
  const { policy, waitMs, pins } = readFlags(flags);
  const targets = await readTargets(inputs, notice);
  const options = {
    ...checkerOptions(settings, flags, inputs, targets),
    ignored: policy.ignored,
    serverCard: {},
  };
  // One wait for all: fifty dead URLs must not each take their own.
  const waitUntil = Date.now() + waitMs;
  const examined = await mapByHost(targets, urlOf, async (target) =>
    "skipped" in target
      ? target
      : {
          target,
          measurement: await examine(target.subject, { ...options, waitMs: waitUntil - Date.now() }),
        },
  );
  const answers = await registryAnswers(
    targets.flatMap((target) => urlOf(target) ?? []),
    settings,
    flags,
  );

  const results = examined.map((one): Result => {
    if ("skipped" in one) return one;
    const { target, measurement } = one;
    const [pin, registry] = [pins.find(({ id }) => id === target.id), answers.get(urlOf(target) ?? "")];
    return { target, measurement, report: reportOn(target.subject, measurement, { policy, pin, registry }) };
  });
  const json = (shape: (result: Result) => object): string => {
    const objects = results.map(shape);
    return visibleJson(objects.length === 1 ? objects[0] : objects);
  };
  emit(flags, {
    text: (paint) => checkText(results, paint),
    markdown: () => checkMarkdown(results),
    json: () => json(asJson),
    sarif: () => visibleJson(checkSarif(results)),
  });
  if (flags.save) saveFile(flags.save, json(asSaved));
  process.exitCode = exitCodeOf(results);
}
