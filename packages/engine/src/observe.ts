import type { SharedReads } from "@mcp-trust/card";
import {
  type AgentCardObservation,
  DAY,
  deadline,
  type OAuthObservation,
  type Observation,
  type Obstacle,
  refusalOf,
  wasSilent,
} from "@mcp-trust/core";
import { type Credential, type EgressOptions, proxyFor, Visit } from "@mcp-trust/egress";
import { type Audit, countsAs, type ServerCardAudit, type State, standingOf } from "@mcp-trust/judge";
import {
  type AgentCardTarget,
  CLOSE_TIMEOUT_MS,
  type DocumentCache,
  type McpProbe,
  type McpTarget,
  namedMetadataUrl,
  type ProbeLimits,
  probeAgentCard,
  probeMcp,
  probeOAuth,
  speaksModern,
} from "@mcp-trust/probe";
import { lookForServerCard, type ServerCardTarget } from "./card/round.ts";

export interface ProbeTarget extends McpTarget {
  /** Where to look for the host's agent card too. */
  card?: AgentCardTarget | null;
  /** Set to look for its Server Card too. */
  serverCard?: ServerCardTarget;
  /** What the last audit read. */
  oauth?: OAuthObservation | null;
  audit?: Audit | null;
  /** Set by `measure` alone, which no part of the index calls. */
  signIn?: { credential: Credential; redact<Seen>(seen: Seen): Seen };
}

export interface ObserveOptions extends ProbeLimits {
  egress: EgressOptions;
  documents?: DocumentCache;
  sharedReads?: SharedReads;
  /** Asked before a network failure is blamed on the server. It names our own outage, or gives null. */
  findOurOutage?(): Promise<string | null>;
}

export interface Observed extends McpProbe {
  card: AgentCardObservation;
  /** Null unless it was audited in this round. */
  serverCard: ServerCardAudit | null;
  audit: Audit | null;
  /** Set when the host asked us to wait; `ms` is null if it did not say how long. */
  wait: { ms: number | null } | null;
}

/** The longest that `observe` can take: the conversation, its farewell and the side documents. */
export function longestProbeMs(timeoutMs: number): number {
  return 2 * timeoutMs + CLOSE_TIMEOUT_MS;
}

/** Over plain http a captive portal can answer anything; over https it can only break things. */
function couldBeOurNetwork({ url, obstacle }: Observation): boolean {
  if (obstacle === null) return false;
  if (url.startsWith("http:")) return true;
  return obstacle.type === "fault" && obstacle.kind !== "cap" && obstacle.kind !== "redirect";
}

/** Through a proxy, silence or a dropped connection may be the proxy's doing. */
function excusingProxy({ url, obstacle, handshake }: Observation, { proxy }: EgressOptions): Obstacle | null {
  if (obstacle?.type !== "fault" || !proxyFor(new URL(url), proxy)) return obstacle;
  const isUnclear = obstacle.kind === "connection" || (obstacle.kind === "timeout" && !handshake);
  return isUnclear
    ? { ...obstacle, kind: "proxy", detail: `through our proxy, ${obstacle.detail}` }
    : obstacle;
}

function welcomesMore(visit: Visit, { url, obstacle }: Observation, origin: string): boolean {
  const refusal = obstacle && refusalOf(obstacle);
  if (visit.wasAskedToWait || refusal === "rate_limit" || refusal === "bot_wall") return false;
  // A second timeout would double the time for which a tarpit holds a slot.
  if (wasSilent(obstacle)) return false;
  return new URL(url).origin !== origin || (visit.hasConnected && !visit.tls?.problem);
}

/** A time that lies a week ahead came from a wrong clock, and counts as old. */
function isWeekOld(time: string, { at }: Observation): boolean {
  return Math.abs(Date.parse(at) - Date.parse(time)) >= 7 * DAY;
}

/** At first sight, weekly, and when the state has changed. */
function isAuditDue({ audit, dialect }: ProbeTarget, state: State, observation: Observation): boolean {
  return audit ? audit.state !== state || isWeekOld(audit.at, observation) : !dialect;
}

/** A gate is also looked into when its challenge names other metadata. */
function isGateNew(observation: Observation, known: OAuthObservation | null): boolean {
  return !known || isWeekOld(known.at, observation) || known.namedUrl !== namedMetadataUrl(observation);
}

type Audited = Pick<Observed, "audit" | "dialect"> & { oauth: OAuthObservation | null };

async function audited(
  visit: Visit,
  { observation, dialect }: McpProbe,
  target: ProbeTarget,
  { timeoutMs, documents }: ObserveOptions,
  signal: AbortSignal,
): Promise<Audited> {
  const { state } = standingOf(observation);
  const now = { at: observation.at, state };
  // A round that measured nothing is no change of state.
  if (countsAs(state) === null) return { oauth: null, dialect, audit: target.audit ?? now };
  if (state !== "live" && state !== "auth_required") return { oauth: null, dialect, audit: now };

  const known = target.oauth ?? null;
  const isDue =
    isAuditDue(target, state, observation) || (state === "auth_required" && isGateNew(observation, known));
  if (!isDue) return { oauth: known, dialect, audit: target.audit ?? now };

  const oauth = await probeOAuth(visit, observation, signal, documents);
  const skippedDiscover = state === "live" && dialect !== "modern" && target.dialect === dialect;
  const talk = { visit, url: new URL(observation.url), timeoutMs, signal };
  const hasMovedOn = skippedDiscover && !visit.wasAskedToWait && (await speaksModern(talk));
  const isOpen = state === "live" && oauth.wasAsked && oauth.resource === null;
  return { oauth: isOpen ? null : oauth, dialect: hasMovedOn ? "modern" : dialect, audit: now };
}

/** They share one timeout of their own. */
async function sideDocuments(
  visit: Visit,
  probe: McpProbe,
  target: ProbeTarget,
  options: ObserveOptions,
): Promise<Audited & Pick<Observed, "card" | "serverCard">> {
  const { signal, clear } = deadline(options.timeoutMs, options.signal);
  try {
    // The card goes first: the audit asks other hosts, and a slow one must not cost us the card.
    const card: AgentCardObservation =
      target.card && welcomesMore(visit, probe.observation, target.card.origin)
        ? await probeAgentCard(visit, target.card, signal)
        : { outcome: "unknown" };
    const { observation } = probe;
    const limits = {
      timeoutMs: options.timeoutMs,
      signal,
      sentBefore: visit.sent,
      shared: options.sharedReads,
    };
    const audit = await audited(visit, probe, target, options, signal);
    const isUp =
      (target.serverCard?.evenIfDown || countsAs(standingOf(observation).state) === "success") &&
      welcomesMore(visit, observation, new URL(observation.url).origin);
    const serverCard =
      target.serverCard && isUp
        ? await lookForServerCard(visit, observation, target.serverCard, limits)
        : null;
    return { card, serverCard, ...audit };
  } finally {
    clear();
  }
}

/** Everything that one round asks of one endpoint and its host. */
export async function observe(target: ProbeTarget, options: ObserveOptions): Promise<Observed> {
  const visit = new Visit(options.egress, target.signIn?.credential);
  try {
    const probe = await probeMcp(visit, target, options);
    const met = excusingProxy(probe.observation, options.egress);
    // Its challenge names a URL that we ask next, and could carry the credential there.
    const obstacle = target.signIn?.redact(met) ?? met;
    probe.observation.obstacle = obstacle;
    const [outage, { oauth, ...side }] = await Promise.all([
      couldBeOurNetwork(probe.observation) && !options.signal?.aborted ? options.findOurOutage?.() : null,
      sideDocuments(visit, probe, target, options),
    ]);
    const isLimited = visit.wasAskedToWait || (obstacle !== null && refusalOf(obstacle) === "rate_limit");
    const wait = isLimited ? { ms: visit.retryAfterMs } : null;
    if (!outage || !obstacle)
      return { ...probe, ...side, observation: { ...probe.observation, oauth }, wait };

    const ours = {
      type: "fault",
      kind: "ours",
      step: obstacle.step,
      detail: "our own network was down",
    } as const;
    const observation = { ...probe.observation, tls: null, obstacle: ours };
    const { dialect = null, audit = null } = target;
    return { ...probe, observation, dialect, audit, card: { outcome: "unknown" }, serverCard: null, wait };
  } finally {
    visit.close();
  }
}
