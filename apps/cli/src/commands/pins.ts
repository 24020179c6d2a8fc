import { plural, typedUrl, userAgent, visible } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { compareWithPin, type Measurement, measure, pinOf, politely } from "@mcp-trust/engine";
import { isAtLeast, raisedKinds, SEVERITIES } from "@mcp-trust/judge";
import { type Compared, driftReport, type Format } from "../drift-report.ts";
import { type Locked, readLock, UnreadableLock, writeLock } from "../lock-file.ts";
import { type Settings, UsageError } from "../settings.ts";

const EXIT_CHANGED = 1;
const EXIT_NOT_MEASURED = 2;

interface Target {
  id: string;
  url: string;
  shown: string;
}

function targetsOf(inputs: string[]): Target[] {
  const targets = inputs.map((input, at) => {
    const typed = typedUrl(input);
    if (!typed) throw new UsageError(`target ${at + 1} is not an http or https URL`);
    if (typed.droppedCredential)
      console.error(`${typed.shown}: the credential in the URL is neither sent nor saved.`);
    return { ...typed, id: endpointIdOf(typed.url) };
  });
  return [...new Map(targets.map((target) => [target.id, target])).values()];
}

function measureWith(settings: Settings, { url }: Target): Promise<Measurement> {
  return measure(url, {
    timeoutMs: settings.timeoutMs,
    egress: { onlyNet: settings.onlyNet, userAgent: userAgent(settings) },
  });
}

/** A server may repeat the URL that it was asked at, and so the token in its path. */
function masked(text: string, { url, shown }: Target): string {
  const hidden = new URL(shown).pathname.split("/");
  const tokens = new URL(url).pathname.split("/").filter((segment, at) => segment !== hidden[at]);
  return tokens.reduce((rest, token) => rest.replaceAll(token, "REDACTED"), text);
}

async function measureMasked(settings: Settings, target: Target): Promise<Measurement> {
  const measurement = await measureWith(settings, target);
  return target.url === target.shown ? measurement : JSON.parse(masked(JSON.stringify(measurement), target));
}

function failsOnUnreadableLock(error: unknown): void {
  if (!(error instanceof UnreadableLock)) throw error;
  console.error(`mcp-trust: ${visible(error.message)}`);
  process.exitCode = EXIT_NOT_MEASURED;
}

async function pinAll(settings: Settings, targets: Target[], path: string): Promise<void> {
  const locked = new Map(readLock(path)?.map((server) => [server.id, server]));
  const measured = await politely(targets, async (target) => ({
    target,
    seen: await measureMasked(settings, target),
  }));
  let pinned = 0;
  for (const { target, seen } of measured) {
    const pin = pinOf(seen);
    if ("notMeasured" in pin) {
      const kept = locked.has(target.id) ? "its pin stays as it was" : "not pinned";
      console.log(visible(`${target.shown}: not measured, ${kept}. ${pin.notMeasured}`));
      process.exitCode = EXIT_NOT_MEASURED;
      continue;
    }
    pinned++;
    locked.set(target.id, { url: target.shown, id: target.id, ...pin });
    const flags = raisedKinds(seen.verdict.flags);
    const warning = flags.length > 0 ? `; its text raises ${flags.join(", ")}` : "";
    console.log(
      `${target.shown}: pinned ${pin.tools ? plural(pin.tools.length, "tool") : `${pin.state}, tools unseen`}${warning}`,
    );
  }
  if (pinned === 0) return;
  writeLock(path, [...locked.values()]);
  console.log(`Wrote ${path}.`);
}

export function baseline(settings: Settings, inputs: string[], options: { baseline: string }): Promise<void> {
  return pinAll(settings, targetsOf(inputs), options.baseline).catch(failsOnUnreadableLock);
}

function unmeasured(url: string, notMeasured: string): Compared {
  return { url, notMeasured, severity: null, toolsSeen: false, changes: [] };
}

async function compareAll(settings: Settings, given: Target[], path: string): Promise<Compared[]> {
  const locked = readLock(path);
  if (!locked?.length) throw new UnreadableLock(`${path} pins nothing: run mcp-trust baseline URL first`);
  const pins = new Map<string, Locked>(locked.map((server) => [server.id, server]));
  const asSaved = ({ id, url }: Locked): Target => ({
    id,
    url: typedUrl(url)?.url ?? "https://invalid/",
    shown: url,
  });
  return politely(given.length > 0 ? given : locked.map(asSaved), async (target) => {
    const pin = pins.get(target.id);
    if (!pin) return unmeasured(target.shown, `It is not pinned in ${path}.`);
    if (endpointIdOf(target.url) !== target.id) {
      return unmeasured(target.shown, "The lock file does not hold its whole URL: give that as a target.");
    }
    return { url: target.shown, ...compareWithPin(pin, await measureMasked(settings, target)) };
  });
}

export async function drift(
  settings: Settings,
  inputs: string[],
  options: { baseline: string; failOn: string; format: Format },
): Promise<void> {
  const floor = SEVERITIES.find((severity) => severity === options.failOn);
  if (!floor) throw new UsageError(`--fail-on must be one of ${SEVERITIES.join(", ")}`);
  const servers = await compareAll(settings, targetsOf(inputs), options.baseline).catch(
    failsOnUnreadableLock,
  );
  if (!servers) return;
  console.log(driftReport(servers, options.format, process.stdout.isTTY && process.stdout.hasColors()));
  if (servers.some(({ severity }) => severity && isAtLeast(severity, floor))) process.exitCode = EXIT_CHANGED;
  else if (servers.some(({ notMeasured }) => notMeasured !== null)) process.exitCode = EXIT_NOT_MEASURED;
}
