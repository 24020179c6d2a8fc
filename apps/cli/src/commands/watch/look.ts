import { hostOf, isLoopback, MINUTE, UsageError } from "@mcp-trust/core";
import { holdsNoPublicAddress } from "@mcp-trust/egress/addresses";
import { compareTargets, readLock, urlOf, type Warn } from "@mcp-trust/engine";
import type { Severity } from "@mcp-trust/judge";
import { followIndex, followLook, type Notice, type WatchState } from "@mcp-trust/watch";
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
  flags: PinFlags;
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

export async function lookAtServers(state: WatchState, watching: Watching): Promise<Notice[]> {
  const { settings, inputs, flags, floor, warn } = watching;
  const { lock, targets } = await pinnedTargets(inputs, flags, warn);
  if (targets.length === 0) throw new UsageError("none of the targets is a server that can be watched");
  const urls = targets.map((target) => ("id" in target ? urlOf(target) : null));
  refuseHaste(watching, urls);
  const results = await compareTargets(targets, lock, checkerOptions(settings, flags, inputs, targets));
  const sightings = results.map((result, at) => {
    const [given, url] = [targets[at], urls[at]];
    const target = given && "id" in given ? given : undefined;
    const id = target?.id ?? result.url;
    const pin = lock.servers.find((server) => server.id === id);
    const name = target?.name ?? result.url;
    if (result.notMeasured !== null) warn(`${name}: not measured. ${result.notMeasured}`);
    const command = target && acceptCommand(target, result, flags);
    return { id, name, url: result.url, host: url ? hostOf(new URL(url)) : null, result, pin, command };
  });
  return followLook(state, sightings, floor);
}

export async function lookAtIndex(state: WatchState, watching: Watching, index: URL): Promise<Notice[]> {
  const { settings, inputs, flags, floor, warn } = watching;
  refuseHaste(watching, [index.href]);
  const given = (await givenTargets(inputs, warn)).map(({ id, name, shown }) => ({ id, name, url: shown }));
  const { servers: pins } = inputs.length > 0 ? readLock(flags.baseline) : readPins(flags.baseline);
  const servers = (inputs.length > 0 ? given : pins).map(({ id, url, ...server }) => {
    const pin = pins.find((one) => one.id === id);
    const name = ("name" in server && server.name) || url;
    return { id, name, url, pin, command: pin && driftCommand(url, flags) };
  });
  return followIndex(state, servers, { ...probeOptions(settings), index, floor, warn });
}
