import {
  type CardObservation,
  DAY,
  deadline,
  type OAuthObservation,
  type Observation,
  refusalOf,
} from "@mcp-trust/core";
import { type EgressOptions, Visit } from "@mcp-trust/egress";
import {
  type CardTarget,
  type DocumentCache,
  FAREWELL_MS,
  type McpProbe,
  type McpTarget,
  namedMetadataUrl,
  type ProbeLimits,
  probeAgentCard,
  probeMcp,
  probeOAuth,
} from "@mcp-trust/probe";

export interface Target extends McpTarget {
  /** Where to look for the host's agent card too. */
  card?: CardTarget | null;
  /** From the last round, if it was gated then. */
  oauth?: OAuthObservation | null;
}

export interface ObserveOptions extends ProbeLimits {
  egress: EgressOptions;
  documents?: DocumentCache;
  /** Asked before a network failure is blamed on the server. It names our own outage, or gives null. */
  findOurOutage?(): Promise<string | null>;
}

export interface Observed extends McpProbe {
  card: CardObservation;
  /** Set when the host asked us to wait; `ms` is null if it did not say how long. */
  wait: { ms: number | null } | null;
}

/** The longest that `observe` can take: the conversation, its farewell and the side documents. */
export function longestProbeMs(timeoutMs: number): number {
  return 2 * timeoutMs + FAREWELL_MS;
}

/** Over plain http a captive portal can answer anything; over https it can only break things. */
function couldBeOurNetwork({ url, obstacle }: Observation): boolean {
  if (obstacle === null) return false;
  if (url.startsWith("http:")) return true;
  return obstacle.type === "fault" && obstacle.kind !== "cap" && obstacle.kind !== "redirect";
}

function welcomesMore(visit: Visit, { url, obstacle }: Observation, origin: string): boolean {
  const refusal = obstacle && refusalOf(obstacle);
  if (visit.wasAskedToWait || refusal === "rate_limit" || refusal === "bot_wall") return false;
  return new URL(url).origin !== origin || (visit.hasConnected && !visit.tls?.problem);
}

/** A gate is looked into at first sight, weekly, and when its challenge names other metadata. */
function isOAuthDue(observation: Observation, known: OAuthObservation): boolean {
  const isOld = Date.parse(observation.at) - Date.parse(known.at) >= 7 * DAY;
  return isOld || known.namedUrl !== namedMetadataUrl(observation);
}

/** They share one timeout of their own. */
async function sideDocuments(
  visit: Visit,
  observation: Observation,
  target: Target,
  options: ObserveOptions,
): Promise<{ card: CardObservation; oauth: OAuthObservation | null }> {
  const { signal, clear } = deadline(options.timeoutMs, options.signal);
  try {
    const isGated = observation.obstacle !== null && refusalOf(observation.obstacle) === "credentials";
    const known = target.oauth && !isOAuthDue(observation, target.oauth) ? target.oauth : null;
    const oauth = isGated
      ? (known ?? (await probeOAuth(visit, observation, signal, options.documents)))
      : null;
    const asksForCard =
      target.card && welcomesMore(visit, observation, target.card.origin) ? target.card : null;
    return {
      oauth,
      card: asksForCard ? await probeAgentCard(visit, asksForCard, signal) : { outcome: "unknown" },
    };
  } finally {
    clear();
  }
}

/** Everything that one round asks of one endpoint and its host. */
export async function observe(target: Target, options: ObserveOptions): Promise<Observed> {
  const visit = new Visit(options.egress);
  try {
    const probe = await probeMcp(visit, target, options);
    const { obstacle } = probe.observation;
    const [outage, { card, oauth }] = await Promise.all([
      couldBeOurNetwork(probe.observation) && !options.signal?.aborted ? options.findOurOutage?.() : null,
      sideDocuments(visit, probe.observation, target, options),
    ]);
    const isLimited = visit.wasAskedToWait || (obstacle !== null && refusalOf(obstacle) === "rate_limit");
    const wait = isLimited ? { ms: visit.retryAfterMs } : null;
    if (!outage || !obstacle) return { ...probe, observation: { ...probe.observation, oauth }, card, wait };

    const ours = {
      type: "fault",
      kind: "ours",
      step: obstacle.step,
      detail: "our own network was down",
    } as const;
    const observation = { ...probe.observation, tls: null, obstacle: ours };
    return { ...probe, observation, dialect: target.dialect ?? null, card: { outcome: "unknown" }, wait };
  } finally {
    visit.close();
  }
}
