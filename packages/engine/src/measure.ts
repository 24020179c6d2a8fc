import { hostOf, isLoopback, type Observation, pause, SECOND } from "@mcp-trust/core";
import { type Judged, judgeRound } from "@mcp-trust/judge";
import pLimit from "p-limit";
import { type ObserveOptions, observe } from "./observe.ts";

export interface Measurement extends Judged {
  observation: Observation;
}

const AT_ONCE = 10;
const HOST_SPACING_MS = SECOND;

/** One round for a URL that a person typed, which may therefore be local or private. */
export async function measure(url: string, options: ObserveOptions): Promise<Measurement> {
  const egress = { ...options.egress, trustedOrigin: new URL(url).origin };
  const { observation, hashed } = await observe({ url }, { ...options, egress });
  return { observation, ...judgeRound({ observation, hashed, excusePlainHttp: isLoopback(url) }) };
}

/** Runs `work` for each URL: a few hosts at once, and one URL at a time on a host. */
export function politely<Target extends { url: string }, Result>(
  targets: readonly Target[],
  work: (target: Target) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(AT_ONCE);
  const lastOnHost = new Map<string, Promise<unknown>>();
  return Promise.all(
    targets.map((target) => {
      const host = hostOf(new URL(target.url));
      const turn = lastOnHost.get(host)?.then(() => pause(isLoopback(target.url) ? 0 : HOST_SPACING_MS));
      const result = Promise.resolve(turn).then(() => limit(work, target));
      lastOnHost.set(host, result);
      return result;
    }),
  );
}
