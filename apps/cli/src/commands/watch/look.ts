import { hostOf, isLoopback, MINUTE, UsageError } from "@mcp-trust/core";
import { holdsNoPublicAddress } from "@mcp-trust/egress/addresses";
import {
  compareTargets,
  isUnreadable,
  readLock,
  type Skipped,
  unmeasured,
  urlOf,
  type Warn,
} from "@mcp-trust/engine";
import type { Severity } from "@mcp-trust/judge";
import {
  followIndex,
  followLook,
  type Notice,
  notePauses,
  type WatchState,
  whyPaused,
} from "@mcp-trust/watch";
import { keyOption } from "../../command-line/index-place.ts";
import type { Settings } from "../../command-line/settings.ts";
import { acceptCommand, driftCommand } from "../../formats/next-command.ts";
import { checkerOptions } from "../../wiring/checker-options.ts";
import { probeOptions } from "../../wiring/probe-options.ts";
import type { PinFlags } from "../checker/baseline.ts";
import { givenTargets, pinnedTargets, readPins } from "../checker/pinned-targets.ts";

/** What every look of one run shares. The files are read anew for each, so that `accept` takes effect. */
export interface Watching {
  settings: Settings;
  inputs: string[];
  flags: PinFlags & { once?: boolean; indexKey?: string };
  floor: Severity;
  everyMs: number;
  warn: Warn;
}

function refuseHaste({ everyMs, settings }: Watching, urls: (string | null)[]): void {
  const isOwn =
    holdsNoPublicAddress(settings.onlyNet) || urls.every((url) => url === null || isLoopback(url));
  if (everyMs < MINUTE && !isOwn)
    throw new UsageError("--every under 1m is refused unless --only-net holds private addresses alone");
}

/** The other servers are still watched, and the notices still sent. */
function failOnUnreadable({ flags }: Watching, skipped: Skipped[]): void {
  if (flags.once && skipped.some(isUnreadable)) process.exitCode = 3;
}

export async function lookAtServers(state: WatchState, watching: Watching): Promise<Notice[]> {
  const { settings, inputs, flags, floor, warn } = watching;
  const { lock, targets, skipped } = await pinnedTargets(inputs, flags, warn);
  failOnUnreadable(watching, skipped);
  if (targets.length === 0) throw new UsageError("none of the targets is a server that can be watched");
  const urls = targets.map((target) => ("id" in target ? urlOf(target) : null));
  refuseHaste(watching, urls);
  const hosts = urls.map((url) => (url ? hostOf(new URL(url)) : null));
  const unpaused = targets.map((target, at) => {
    const why = whyPaused(state, hosts[at] ?? "", Date.now());
    return why && "id" in target ? { name: target.name, url: target.shown, ...unmeasured(why) } : target;
  });
  const results = await compareTargets(unpaused, lock, checkerOptions(settings, flags, inputs, targets));
  const sightings = results.map((result, at) => {
    const given = targets[at];
    const target = given && "id" in given ? given : undefined;
    const id = target?.id ?? result.url;
    const pin = lock.servers.find((server) => server.id === id);
    const name = result.name ?? result.url;
    if (result.notMeasured !== null) warn(`${name}: not measured. ${result.notMeasured}`);
    const command = target && acceptCommand(target, result, flags);
    return { id, name, url: result.url, host: hosts[at] ?? null, result, pin, command };
  });
  notePauses(state, sightings, Date.now());
  return followLook(state, sightings, floor);
}

export async function lookAtIndex(state: WatchState, watching: Watching, index: URL): Promise<Notice[]> {
  const { settings, inputs, flags, floor, warn } = watching;
  refuseHaste(watching, [index.href]);
  const given = await givenTargets(inputs, flags, warn);
  failOnUnreadable(watching, given?.skipped ?? []);
  const { servers: pins } = given ? readLock(flags.baseline) : readPins(flags.baseline);
  const followed = given?.targets.map(({ id, name, shown }) => ({ id, name, url: shown })) ?? pins;
  const servers = followed.map(({ id, url, ...server }) => {
    const pin = pins.find((one) => one.id === id);
    const name = server.name ?? pin?.name ?? url;
    return { id, name, url, pin, command: pin && driftCommand(url, flags) };
  });
  const key = keyOption("--index-key", flags.indexKey);
  const notices = await followIndex(state, servers, { ...probeOptions(settings), index, key, floor, warn });
  if (flags.once && state.log?.told) process.exitCode ??= 1;
  return notices;
}
