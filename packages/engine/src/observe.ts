import { type CardObservation, type Observation, refusalOf } from "@mcp-trust/core";
import { type EgressOptions, Visit } from "@mcp-trust/egress";
import {
  type CardTarget,
  FAREWELL_MS,
  type McpProbe,
  type McpTarget,
  type ProbeLimits,
  probeAgentCard,
  probeMcp,
} from "@mcp-trust/probe";

export interface Target extends McpTarget {
  /** Where to look for the host's agent card too. */
  card?: CardTarget | null;
}

export interface ObserveOptions extends ProbeLimits {
  egress: EgressOptions;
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

/** Everything that one round asks of one endpoint and its host. */
export async function observe(target: Target, options: ObserveOptions): Promise<Observed> {
  const visit = new Visit(options.egress);
  try {
    const probe = await probeMcp(visit, target, options);
    const { obstacle } = probe.observation;
    const unknown = { outcome: "unknown" } as const;
    const [outage, card] = await Promise.all([
      couldBeOurNetwork(probe.observation) && !options.signal?.aborted ? options.findOurOutage?.() : null,
      target.card && welcomesMore(visit, probe.observation, target.card.origin)
        ? probeAgentCard(visit, target.card, options)
        : unknown,
    ]);
    const isLimited = visit.wasAskedToWait || (obstacle !== null && refusalOf(obstacle) === "rate_limit");
    const wait = isLimited ? { ms: visit.retryAfterMs } : null;
    if (!outage || !obstacle) return { ...probe, card, wait };

    const ours = {
      type: "fault",
      kind: "ours",
      step: obstacle.step,
      detail: "our own network was down",
    } as const;
    const observation = { ...probe.observation, tls: null, obstacle: ours };
    return { ...probe, observation, dialect: target.dialect ?? null, card: unknown, wait };
  } finally {
    visit.close();
  }
}
