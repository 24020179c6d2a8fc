import { type Json, type PaymentTerms, paymentOf } from "@mcp-trust/core";
import { hashTools, shortHash, TOOLS_RECIPE } from "@mcp-trust/drift";
import {
  type Change,
  countsAs,
  followMilestones,
  followTools,
  instructionChanges,
  type Severity,
  type State,
  worstFirst,
} from "@mcp-trust/judge";
import type { ChallengeMethod } from "@mcp-trust/probe";
import { type Measurement, whyUnseen } from "../check/measure.ts";

/** How one plain request was answered. It serves x402 endpoints that are no MCP servers too. */
export interface Challenge extends PaymentTerms {
  method: ChallengeMethod;
  httpStatus: number;
}

/** What a server offered when it was pinned. A gated one has no `tools`, and `not_mcp` only a `challenge`. */
export interface Pin {
  state: State;
  /** It was read with a credential. */
  signedIn?: boolean;
  authorizationServers?: string[];
  /** The x402 challenge that the handshake got. */
  payment?: PaymentTerms;
  challenge?: Challenge;
  instructions?: string;
  toolsHash?: string;
  /** Tools that differed between two lists read moments apart. */
  unstableTools?: string[];
  tools?: Json[];
}

/** `id` is the hash of the URL that is asked; `url` has any token in its path masked. */
export interface LockEntry extends Pin {
  id: string;
  url: string;
}

export interface PinComparison {
  /** Why nothing can be said; null when it was measured. */
  notMeasured: string | null;
  /** Null when nothing changed. */
  severity: Severity | null;
  toolsSeen: boolean;
  changes: (Change | Pick<Change, "sentence" | "severity">)[];
}

function whyNotMeasured(measurement: Measurement, pin?: Pin): string | null {
  const { verdict } = measurement;
  if (countsAs(verdict.state) !== "success") return verdict.reason;
  return verdict.state === "live" && !verdict.tools
    ? "The tool list was cut short."
    : whyUnseen(measurement, pin);
}

/** The pin, or why there can be none. One made with a credential is not replaced by one made without. */
export function pinOf(measurement: Measurement, earlier?: Pin): Pin | { notMeasured: string } {
  const { verdict, observation, list, confirmingList } = measurement;
  const notMeasured = whyNotMeasured(measurement, earlier);
  if (notMeasured !== null) return { notMeasured };
  const latest = observation.confirmingList?.complete ? confirmingList : list;
  if (verdict.state !== "live" || !latest) {
    return {
      state: verdict.state,
      signedIn: observation.signedIn,
      authorizationServers: observation.oauth?.authorizationServers ?? undefined,
      payment: paymentOf(observation),
    };
  }
  const unstable = verdict.tools?.unstable.map(({ name }) => name).sort() ?? [];
  return {
    state: verdict.state,
    signedIn: observation.signedIn,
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

export function comparisonOf(found: PinComparison["changes"], toolsSeen: boolean): PinComparison {
  const changes = worstFirst(found);
  return { notMeasured: null, severity: changes[0]?.severity ?? null, toolsSeen, changes };
}

export function unmeasured(notMeasured: string): PinComparison {
  return { notMeasured, severity: null, toolsSeen: false, changes: [] };
}

/** Compares all but the pin's `challenge`, which takes a request of its own. */
export function compareWithPin(pin: Pin, measurement: Measurement): PinComparison {
  const { state } = measurement.verdict;
  const { oauth } = measurement.observation;
  const payment = paymentOf(measurement.observation);
  const lostIssuer = state === "auth_required" && pin.authorizationServers && !oauth?.authorizationServers;
  const lostTerms = state === "payment_required" && pin.payment && !payment;
  const notMeasured = whyNotMeasured(measurement, pin);
  if (notMeasured !== null) return unmeasured(notMeasured);
  if (measurement.observation.signedIn && pin.state === "auth_required")
    return unmeasured("It was pinned without a credential, so its tools are not pinned: run baseline again.");
  if (lostIssuer) return unmeasured("Its OAuth metadata could not be read.");
  if (lostTerms) return unmeasured("Its payment challenge could not be read.");

  const { authorizationServers = null } = pin;
  const pinned = { access: pin.state, authorizationServers, payment: pin.payment, grade: null };
  const { events } = followMilestones(pinned, { state, oauth, payment, grade: null, previousGrade: null });
  const milestones = events.flatMap(({ sentence, severity, changes }): PinComparison["changes"] =>
    changes.length > 0 ? changes : [{ sentence, severity }],
  );
  const isLive = state === "live";
  return comparisonOf([...milestones, ...(isLive ? textChanges(pin, measurement) : [])], isLive);
}
