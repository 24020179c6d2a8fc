import { messageOf, parseDuration, UsageError, visibleJson } from "@mcp-trust/core";
import {
  configFindings,
  examine,
  type LockEntry,
  mapByHost,
  type Policy,
  type RegistryAnswer,
  readLock,
  readPolicy,
  reportOn,
  type Skipped,
  type Target,
  type TargetOptions,
  urlOf,
} from "@mcp-trust/engine";
import type { ListedPackage } from "@mcp-trust/judge";
import type { PackageTarget } from "@mcp-trust/sources/package-target";
import type { CredentialFlags } from "../../command-line/credential-options.ts";
import type { Settings } from "../../command-line/settings.ts";
import { checkMarkdown } from "../../formats/check/markdown.ts";
import { asJson, asSaved, checkedOf, type Result, savedFile, statusOf } from "../../formats/check/result.ts";
import { checkSarif } from "../../formats/check/sarif.ts";
import { checkText } from "../../formats/check/text.ts";
import { emit, type OutputOptions, saveFile } from "../../formats/output.ts";
import { checkerOptions } from "../../wiring/checker-options.ts";
import { openIndex } from "./open-index.ts";
import { exitWith, targetsOf } from "./targets.ts";

type PolicyFlags = Parameters<typeof readPolicy>[0];

interface CheckFlags extends OutputOptions, PolicyFlags, CredentialFlags, TargetOptions {
  wait?: string;
  save?: string;
  index?: string;
}

function readFlags(flags: CheckFlags): { policy: Policy; waitMs: number; pins: LockEntry[] } {
  const waitMs = parseDuration(flags.wait ?? "0s");
  if (waitMs === null) throw new UsageError("--wait must be a duration such as 30s");
  try {
    const lock = readLock(flags.baseline);
    if (!lock.exists && flags.baseline)
      throw new Error(`${flags.baseline} cannot be read: there is no such file`);
    return { policy: readPolicy(flags), waitMs, pins: lock.servers };
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

async function registryAnswers(urls: string[], settings: Settings): Promise<Map<string, RegistryAnswer>> {
  if (urls.length === 0 || !settings.registry) return new Map();
  return (await import("../../lookups/registry-answers.ts")).askRegistry(urls, settings.registry, settings);
}

async function packageAnswers(
  targets: (Target | Skipped)[],
  settings: Settings,
): Promise<Map<PackageTarget, ListedPackage>> {
  const packages = targets.flatMap(({ runs }) => runs ?? []);
  if (packages.length === 0 || settings.osv === null) return new Map();
  return (await import("../../lookups/package-answers.ts")).askAboutPackages(
    packages,
    settings.osv,
    settings,
  );
}

/** A look-up that finds nothing gives no finding, and must not look like no look-up. */
function packageNote({ runs }: Skipped, answers: Map<PackageTarget, ListedPackage>): string {
  if (!runs) return "";
  const answer = answers.get(runs);
  if (!answer) return "; --osv looks up its package";
  return answer.advisories.length === 0 ? `; OSV knows no advisory for ${answer.label}` : "";
}

/** Over several targets a failure outranks one that was not measured. */
function exitCodeOf(results: Result[]): number {
  const statuses = checkedOf(results).map(({ report }) => report.status);
  if (results.some((result) => statusOf(result) === "FAIL")) return 1;
  return statuses.includes("UNKNOWN") || statuses.length === 0 ? 2 : 0;
}

export async function check(settings: Settings, inputs: string[], flags: CheckFlags): Promise<void> {
  const { policy, waitMs, pins } = readFlags(flags);
  const targets = await targetsOf(inputs, flags);
  const options = {
    ...checkerOptions(settings, flags, inputs, targets),
    ignored: policy.ignored,
    serverCard: {},
  };
  const index = await openIndex(flags.index, settings);
  const answers = await registryAnswers(
    index ? [] : targets.flatMap((target) => urlOf(target) ?? []),
    settings,
  );
  const packages = await packageAnswers(targets, settings);

  // One wait for all: fifty dead URLs must not each take their own.
  const waitUntil = Date.now() + waitMs;

  function unprobed(one: Skipped): Result {
    const findings = configFindings(one, { runs: one.runs && packages.get(one.runs) }, policy);
    const failedOn = findings.filter(policy.fails).map(({ id }) => id);
    return { ...one, skipped: one.skipped + packageNote(one, packages), findings, failedOn };
  }

  /** Only the report outlives this call, so the heap holds few tool lists however many targets there are. */
  async function checked(target: Target): Promise<Result> {
    const measurement = await examine(target.subject, {
      ...options,
      listedAsSse: target.sseOnly,
      waitMs: waitUntil - Date.now(),
    });
    const [pin, url] = [pins.find(({ id }) => id === target.id), urlOf(target)];
    const known = index && url ? await index.ask(url) : { registry: answers.get(url ?? "") };
    const configured = configFindings(
      target,
      { measurement, runs: target.runs && packages.get(target.runs) },
      policy,
    );
    // A clone, since an excerpt of a string keeps the whole string alive.
    const report = structuredClone(
      reportOn(target.subject, measurement, { policy, pin, ...known, configured }),
    );
    if (!flags.save) return { target, report };
    return { target, report, saved: Buffer.from(visibleJson(asSaved({ target, report }, measurement))) };
  }

  const results = await mapByHost(targets, urlOf, async (target) =>
    "skipped" in target ? unprobed(target) : checked(target),
  );
  index?.close();
  const objects = results.map(asJson);
  emit(flags, {
    text: (paint) => checkText(results, paint),
    markdown: () => checkMarkdown(results),
    json: () => visibleJson(objects.length === 1 ? objects[0] : objects),
    sarif: () => visibleJson(checkSarif(results)),
  });
  if (flags.save) saveFile(flags.save, savedFile(results));
  exitWith(exitCodeOf(results), targets);
}
