import type { Json } from "@mcp-trust/core";
import { hashTools, shortHash, TOOLS_RECIPE } from "@mcp-trust/drift";
import {
  type Change,
  countsAs,
  followMilestones,
  followTools,
  instructionChanges,
  SEVERITIES,
  type Severity,
  type State,
  worstSeverity,
} from "@mcp-trust/judge";
import type { Measurement } from "./measure.ts";

/** What a server offered when it was pinned. A gated one has no `tools`. */
export interface Pin {
  state: State;
  authorizationServers?: string[];
  instructions?: string;
  toolsHash?: string;
  /** Tools that differed between two lists read moments apart. */
  unstableTools?: string[];
  tools?: Json[];
}

export interface Comparison {
  /** Why nothing can be said; null when it was measured. */
  notMeasured: string | null;
  /** Null when nothing changed. */
  severity: Severity | null;
  toolsSeen: boolean;
  changes: (Change | Pick<Change, "sentence" | "severity">)[];
}

function whyNotMeasured({ verdict }: Measurement): string | null {
  if (countsAs(verdict.state) !== "success") return verdict.reason;
  return verdict.state === "live" && !verdict.tools ? "The tool list was cut short." : null;
}

/** The pin, or why there can be none. */
export function pinOf(measurement: Measurement): Pin | { notMeasured: string } {
  const { verdict, observation, list, confirmingList } = measurement;
  const notMeasured = whyNotMeasured(measurement);
  if (notMeasured !== null) return { notMeasured };
  const latest = observation.confirmingList?.complete ? confirmingList : list;
  if (verdict.state !== "live" || !latest) {
    return {
      state: verdict.state,
      authorizationServers: observation.oauth?.authorizationServers ?? undefined,
    };
  }
  const unstable = verdict.tools?.unstable.map(({ name }) => name).sort() ?? [];
  return {
    state: verdict.state,
    instructions: observation.handshake?.instructions ?? undefined,
    toolsHash: shortHash(latest.digest),
    unstableTools: unstable.length > 0 ? unstable : undefined,
    tools: latest.tools
      .toSorted((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0))
      .map(({ text }) => JSON.parse(text)),
  };
}

function textChanges(pin: Pin, { observation, list, confirmingList }: Measurement): Change[] {
  if (!pin.tools || !list) return [];
  // The pinned definitions are hashed afresh, so a change of our own recipe shows as no change.
  const baseline = hashTools(pin.tools);
  const unstable = pin.unstableTools?.map((name) => ({ name, variants: [], calmRounds: 0 })) ?? [];
  const memory = {
    recipe: TOOLS_RECIPE,
    digest: baseline.digest,
    count: pin.tools.length,
    earlier: [],
    unstable,
  };
  const confirming = observation.confirmingList?.complete ? confirmingList : null;
  return [
    ...(followTools({ memory, baseline, list, confirming }).event?.changes ?? []),
    ...instructionChanges(pin.instructions ?? null, observation.handshake?.instructions ?? null),
  ];
}

export function compareWithPin(pin: Pin, measurement: Measurement): Comparison {
  const { state } = measurement.verdict;
  const { oauth } = measurement.observation;
  const lostIssuer = state === "auth_required" && pin.authorizationServers && !oauth?.authorizationServers;
  const notMeasured =
    whyNotMeasured(measurement) ?? (lostIssuer ? "Its OAuth metadata could not be read." : null);
  if (notMeasured !== null) return { notMeasured, severity: null, toolsSeen: false, changes: [] };

  const pinned = { access: pin.state, authorizationServers: pin.authorizationServers ?? null, grade: null };
  const { events } = followMilestones(pinned, { state, oauth, grade: null, previousGrade: null });
  const changes = [
    ...events.map(({ sentence, severity }) => ({ sentence, severity })),
    ...(state === "live" ? textChanges(pin, measurement) : []),
  ].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const severity = changes.length > 0 ? worstSeverity(changes.map((change) => change.severity)) : null;
  return { notMeasured: null, severity, toolsSeen: state === "live", changes };
}
