import type { DiscoveryReport } from "@mcp-trust/card";
import {
  hostOf,
  isLoopback,
  masked,
  OBSERVATION_VERSION,
  type Observation,
  pause,
  SECOND,
  type TypedUrl,
} from "@mcp-trust/core";
import { type Credential, trustAdvice, Visit } from "@mcp-trust/egress";
import {
  countsAs,
  type Ignored,
  type Judged,
  judgeRound,
  serverCardReport,
  type Verdict,
} from "@mcp-trust/judge";
import { opensSseStream } from "@mcp-trust/probe";
import pLimit from "p-limit";
import type { ServerCardTarget } from "../card/round.ts";
import type { Credentials } from "../credentials/credentials.ts";
import { RenewalFailed } from "../credentials/login-file.ts";
import { type Observed, type ObserveOptions, observe } from "../observe.ts";

export interface Measurement extends Judged {
  observation: Observation;
  /** Absent when no card was looked for. */
  serverCard?: DiscoveryReport;
  toolsRequired?: boolean;
  /** Whether it offers HTTP+SSE. Only `listedAsSse` makes us ask. */
  speaksSse?: boolean | null;
  /** What its `Retry-After` asked for. */
  retryAfterMs?: number;
}

export const TOOLS_UNSEEN = "Its whole tool list could not be read, and --require-tools asks for that.";

const AT_ONCE = 10;
const HOST_SPACING_MS = SECOND;

export interface MeasureOptions extends ObserveOptions {
  ignored?: Ignored;
  /** Set to look for the Server Card too. */
  serverCard?: Omit<ServerCardTarget, "known">;
  /** With none, no credential is sent. */
  credentials?: Credentials;
  /** A server whose whole tool list is not read counts as not measured. */
  requireTools?: boolean;
  /** Its config says HTTP+SSE, so that is tried even where Streamable HTTP answers. */
  listedAsSse?: boolean;
}

/** Such a URL may be local or private. What its server names may not. */
export function trustingOrigin({ url }: TypedUrl, options: MeasureOptions): MeasureOptions {
  return { ...options, egress: { ...options.egress, trustedOrigin: new URL(url).origin } };
}

/** What a target said, less the token in its URL and every credential that its origin was sent. */
export function withoutSecrets<Seen>(seen: Seen, target: TypedUrl, { credentials }: MeasureOptions): Seen {
  return masked(credentials?.redact(target, seen) ?? seen, target);
}

/** An observation in which no request was made. */
export function blankObservation(url: string): Observation {
  return {
    schemaVersion: OBSERVATION_VERSION,
    url,
    at: new Date().toISOString(),
    tls: null,
    latencyMs: null,
    handshake: null,
    list: null,
    confirmingList: null,
    obstacle: null,
    oddities: [],
    oauth: null,
  };
}

function withTrustAdvice(verdict: Verdict, { tls }: Observation): Verdict {
  const advice = verdict.state === "tls_invalid" ? trustAdvice(tls?.problem) : "";
  const findings = verdict.findings.map((finding) =>
    finding.id === "tls_failed" ? { ...finding, fix: finding.fix + advice } : finding,
  );
  return { ...verdict, reason: verdict.reason + advice, findings };
}

async function offersSse(
  { observation: { handshake }, wait }: Observed,
  credential: Credential | undefined,
  target: TypedUrl,
  options: MeasureOptions,
): Promise<boolean | null> {
  if (!handshake || wait) return null;
  if (handshake.dialect === "sse") return true;
  const { egress, timeoutMs, signal = new AbortController().signal } = trustingOrigin(target, options);
  const visit = new Visit(egress, credential);
  return opensSseStream({ visit, url: new URL(target.url), timeoutMs, signal }).finally(() => visit.close());
}

async function measureWith(
  credential: Credential | undefined,
  target: TypedUrl,
  options: MeasureOptions,
): Promise<Measurement> {
  const wanted = options.serverCard && { ...options.serverCard, known: null };
  const redact = <Seen>(said: Seen): Seen => options.credentials?.redact(target, said) ?? said;
  const signIn = credential && { credential, redact };
  const seen = await observe(
    { url: target.url, serverCard: wanted, signIn, listedAsSse: options.listedAsSse },
    trustingOrigin(target, options),
  );
  const cleaned = withoutSecrets(seen.observation, target, options);
  const hashed = cleaned === seen.observation ? seen.hashed : null;
  // A secret can be part of the URL too, as a tenant's name is, and the URL must stay one.
  const observation = { ...cleaned, url: target.shown, ...(credential && { signedIn: true }) };
  const serverCard =
    seen.serverCard &&
    withoutSecrets(serverCardReport(seen.serverCard.found, seen.observation), target, options);
  const excusePlainHttp = isLoopback(target.url);
  const judged = judgeRound({ observation, hashed, excusePlainHttp, ignored: options.ignored });
  const verdict = withTrustAdvice(judged.verdict, observation);
  const speaksSse = options.listedAsSse ? await offersSse(seen, credential, target, options) : undefined;
  const retryAfterMs = seen.wait?.ms ?? undefined;
  return { observation, ...judged, verdict, speaksSse, retryAfterMs, serverCard: serverCard ?? undefined };
}

/** One round, judged with no history. A login that the server refuses is renewed and tried once more. */
export async function measure(target: TypedUrl, options: MeasureOptions): Promise<Measurement> {
  try {
    const credential = await options.credentials?.for(target, options);
    const first = await measureWith(credential, target, options);
    if (!wasRefused(first)) return first;
    const renewed = await options.credentials?.for(target, options, credential);
    const isNew = renewed && renewed.headers.authorization !== credential?.headers.authorization;
    return isNew ? await measureWith(renewed, target, options) : first;
  } catch (error) {
    if (!(error instanceof RenewalFailed)) throw error;
    const obstacle = { ...error.fault, step: "discover" } as const;
    const observation = { ...blankObservation(target.shown), obstacle };
    return { observation, ...judgeRound({ observation }) };
  }
}

/** We sent a credential, and the server still asked for one. */
export function wasRefused({ observation, verdict }: Measurement): boolean {
  return observation.signedIn === true && verdict.state === "auth_required";
}

/** Why a server that answered still counts as not measured; null when it counts. */
export function whyUnseen(measurement: Measurement, pin?: { signedIn?: boolean }): string | null {
  const { observation, verdict, toolsRequired } = measurement;
  if (countsAs(verdict.state) !== "success") return null;
  if (wasRefused(measurement)) return verdict.reason;
  // A saved tool list has no URL, and does not tell how it was read.
  if (pin?.signedIn && !observation.signedIn && observation.url !== "")
    return "It was pinned with a credential, and none was sent: give --header or --config-headers, or log in.";
  return toolsRequired && !observation.list?.complete ? TOOLS_UNSEEN : null;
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
      if (url === null) return limit(work, target);
      const host = hostOf(new URL(url));
      const turn = lastOnHost.get(host)?.then(() => pause(isLoopback(url) ? 0 : HOST_SPACING_MS));
      const result = Promise.resolve(turn).then(() => limit(work, target));
      lastOnHost.set(host, result);
      return result;
    }),
  );
}
