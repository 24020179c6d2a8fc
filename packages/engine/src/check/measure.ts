import type { DiscoveryReport } from "@mcp-trust/card";
import { hostOf, isLoopback, masked, type Observation, pause, SECOND, type TypedUrl } from "@mcp-trust/core";
import { type Ignored, type Judged, judgeRound, serverCardReport } from "@mcp-trust/judge";
import pLimit from "p-limit";
import type { ServerCardTarget } from "../card/round.ts";
import { type ObserveOptions, observe } from "../observe.ts";

export interface Measurement extends Judged {
  observation: Observation;
  /** Absent when no card was looked for. */
  serverCard?: DiscoveryReport;
}

const AT_ONCE = 10;
const HOST_SPACING_MS = SECOND;

export interface MeasureOptions extends ObserveOptions {
  ignored?: Ignored;
  /** Set to look for the Server Card too. */
  serverCard?: Omit<ServerCardTarget, "known">;
}

/** Such a URL may be local or private. What its server names may not. */
export function trustingOrigin({ url }: TypedUrl, options: MeasureOptions): MeasureOptions {
  return { ...options, egress: { ...options.egress, trustedOrigin: new URL(url).origin } };
}

/** One round, judged with no history. */
export async function measure(target: TypedUrl, options: MeasureOptions): Promise<Measurement> {
  const wanted = options.serverCard && { ...options.serverCard, known: null };
  const seen = await observe({ url: target.url, serverCard: wanted }, trustingOrigin(target, options));
  const observation = masked(seen.observation, target);
  const serverCard =
    seen.serverCard && masked(serverCardReport(seen.serverCard.found, seen.observation), target);
  const hashed = observation === seen.observation ? seen.hashed : null;
  const excusePlainHttp = isLoopback(target.url);
  const judged = judgeRound({ observation, hashed, excusePlainHttp, ignored: options.ignored });
  return { observation, ...judged, serverCard: serverCard ?? undefined };
}

/** Runs `work` for each target: a few hosts at once, and one at a time on a host. A file has no URL. */
export function mapByHost<ProbeTarget, Result>(
  targets: readonly ProbeTarget[],
  urlOf: (target: ProbeTarget) => string | null,
  work: (target: ProbeTarget) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(AT_ONCE);
  const lastOnHost = new Map<string, Promise<unknown>>();
  return Promise.all(
    targets.map((target) => {
      const url = urlOf(target);
      if (url === null) return work(target);
      const host = hostOf(new URL(url));
      const turn = lastOnHost.get(host)?.then(() => pause(isLoopback(url) ? 0 : HOST_SPACING_MS));
      const result = Promise.resolve(turn).then(() => limit(work, target));
      lastOnHost.set(host, result);
      return result;
    }),
  );
}
