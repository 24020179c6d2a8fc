import { hostOf, isLoopback, type Observation, pause, SECOND } from "@mcp-trust/core";
import { type Ignored, type Judged, judgeRound } from "@mcp-trust/judge";
import pLimit from "p-limit";
import { type ObserveOptions, observe } from "./observe.ts";

export interface Measurement extends Judged {
  observation: Observation;
}

const AT_ONCE = 10;
const HOST_SPACING_MS = SECOND;

/** A URL that a person gave: what is asked, and the same with any token in its path masked. */
export interface TypedUrl {
  url: string;
  shown: string;
}

export interface MeasureOptions extends ObserveOptions {
  ignored?: Ignored;
}

/** Such a URL may be local or private. What its server names may not. */
export function trusting({ url }: TypedUrl, options: MeasureOptions): MeasureOptions {
  return { ...options, egress: { ...options.egress, trustedOrigin: new URL(url).origin } };
}

/** A server may repeat the URL that it was asked at, and so the token in its path. */
export function masked<Seen>(seen: Seen, { url, shown }: TypedUrl): Seen {
  if (url === shown) return seen;
  const kept = new URL(shown).pathname.split("/");
  const tokens = new URL(url).pathname.split("/").filter((segment, at) => segment !== kept[at]);
  return JSON.parse(tokens.reduce((rest, token) => rest.replaceAll(token, "REDACTED"), JSON.stringify(seen)));
}

/** One round, judged with no history. */
export async function measure(target: TypedUrl, options: MeasureOptions): Promise<Measurement> {
  const seen = await observe({ url: target.url }, trusting(target, options));
  const observation = masked(seen.observation, target);
  const hashed = observation === seen.observation ? seen.hashed : null;
  const excusePlainHttp = isLoopback(target.url);
  return { observation, ...judgeRound({ observation, hashed, excusePlainHttp, ignored: options.ignored }) };
}

/** Runs `work` for each target: a few hosts at once, and one at a time on a host. A file has no URL. */
export function politely<Target, Result>(
  targets: readonly Target[],
  urlOf: (target: Target) => string | null,
  work: (target: Target) => Promise<Result>,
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
