import { DAY } from "@mcp-trust/core";
import type { WatchState } from "../state.ts";
import type { Sighting } from "./looks.ts";

/** Why a host must not be asked in this look; null when it may be. */
export function whyPaused({ pauses = {} }: WatchState, host: string, now: number): string | null {
  const leftMs = (pauses[host] ?? 0) - now;
  // No pause lasts over a day, so a longer one was stored under a wrong clock.
  if (!(leftMs > 0 && leftMs <= DAY)) return null;
  return `Its host asked us to wait until ${new Date(now + leftMs).toISOString()}.`;
}

/** Keeps the pauses that still run, and adds those that this look was asked for. */
export function notePauses(state: WatchState, sightings: Sighting[], now: number): void {
  const running = Object.entries(state.pauses ?? {}).filter(([host]) => whyPaused(state, host, now));
  const asked = sightings.flatMap(({ host, result: { retryAfterMs } }) =>
    host && retryAfterMs ? [[host, now + Math.min(retryAfterMs, DAY)]] : [],
  );
  state.pauses = Object.fromEntries([...running, ...asked]);
}
